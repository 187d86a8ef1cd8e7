export { ScheduledBatchWorkflow } from './batch/scheduled.js';
export { BatchWorkflow } from './batch/workflow.js';
export { ExperimentWorkflow } from './experiment/workflow.js';
export { IssueWorkflow } from './issue/workflow.js';
export { MergeTurnWorkflow } from './merge-turn.js';
export { PrdWorkflow } from './prd.js';
