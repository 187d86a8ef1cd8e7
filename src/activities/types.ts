// All that workflows may know of activities.
import type { createActivities } from './index.js';

export type Activities = ReturnType<typeof createActivities>;
export type { ChildOrder, Opened } from './batch/children.js';
export type { Measured } from './experiment/measure.js';
export type { PreparedIssue } from './issue/prepare.js';
