import { ownPartOf } from '../issue/draft.js';
import type { Issue } from '../issue/issue.js';
import type { Settings } from '../run/settings.js';

export interface Subtask {
  title: string;
  description: string;
  /** It changes what a web page shows or does, which turns the UI gate on. */
  ui: boolean;
}

/** The one subtask of an issue that has no plan. */
export const WHOLE_ISSUE: Subtask = { title: '', description: '', ui: false };

const MANY_CRITERIA = 5;
const LONG_BODY = 4000;

export function needsPlan(issue: Issue, policy: Settings['plan']): boolean {
  if (policy !== 'auto') return policy === 'always';
  return issue.criteria.length > MANY_CRITERIA || ownPartOf(issue.body).length > LONG_BODY;
}
