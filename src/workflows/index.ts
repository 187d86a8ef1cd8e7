export { ExperimentWorkflow } from './experiment/workflow.js';
export { IssueWorkflow } from './issue/workflow.js';
export { MergeTurnWorkflow } from './merge-turn.js';
export { BatchWorkflow } from './batch/workflow.js';
export { ScheduledBatchWorkflow } from './batch/scheduled.js';
