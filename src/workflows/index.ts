export { ScheduledBatchWorkflow } from './batch/scheduled.js';
export { BatchWorkflow } from './batch/workflow.js';
export { ExperimentWorkflow } from './experiment/workflow.js';
export { MergeTurnWorkflow } from './issue/merge-turn.js';
export { IssueWorkflow } from './issue/workflow.js';
export { PrdWorkflow } from './prd/workflow.js';
