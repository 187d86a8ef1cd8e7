import type { IssueRequest } from '../../domain/loop/request.js';
import type { IssueView } from '../../domain/loop/view.js';
import type { IssueEvent } from '../../domain/state/issue.js';
import type { Work } from '../../domain/state/work.js';
import type { Run } from '../run/run.js';

export type IssueRun = Run<IssueRequest, IssueView, Work, IssueEvent>;
