export { ScheduledBatchWorkflow } from './batch/scheduled.js';
export { WatchWorkflow } from './batch/watch.js';
export { BatchWorkflow } from './batch/workflow.js';
export { ExperimentWorkflow } from './experiment/workflow.js';
export { TrainSeatWorkflow } from './issue/seat.js';
export { IssueWorkflow } from './issue/workflow.js';
export { PrdWorkflow } from './prd/workflow.js';
