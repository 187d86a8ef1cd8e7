export { IssueWorkflow } from './issue/workflow.js';
