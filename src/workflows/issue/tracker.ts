// Reads the issue, and comments on it.
import { LABEL_REMOVED } from '../../domain/batch/watch.js';
import { isHosted } from '../../domain/run/request.js';
import { hasUnheardGuidance } from '../../domain/state/issue.js';
import type { IssueOutline } from '../../domain/state/work.js';
import { RunEnded } from '../run/ending.js';
import { activities, quickActivities } from '../run/policies.js';
import type { IssueRun } from './run.js';

export async function readIssue(run: IssueRun): Promise<IssueOutline> {
  // An abort is not heard during a quick step, and a service may be down for long.
  const reading = isHosted(run.request.source) ? activities : quickActivities;
  const issue = await reading('read the issue').readIssue(run.key);
  run.apply({ type: 'issue-read', issue });
  return issue;
}

/** Under a watch, the issue's comment says where its run stands. */
export async function showOnIssue(run: IssueRun, markdown: string): Promise<void> {
  const { batch, source } = run.request;
  if (batch?.isWatch && isHosted(source)) await activities('comment on the issue').showOnIssue(run.key, markdown);
}

/** Reads the issue again. If the task has changed since the head was reviewed, says so, and drops that review. */
export async function hasTaskChanged(run: IssueRun): Promise<boolean> {
  const reading = run.work.target === null ? quickActivities : activities;
  const { hash, hasFlows, note, isUnlabelled } = await reading('read the issue again').rereadIssue(run.key);
  // The watch's next survey could come after the merge.
  if (isUnlabelled) throw new RunEnded(LABEL_REMOVED);
  if (note) run.note(note);
  const isEdited = hash !== run.work.issueHash;
  if (!isEdited && !hasUnheardGuidance(run.state)) return false;
  run.apply({ type: 'task-changed', issue: { hash, hasFlows } });
  run.log(`${isEdited ? 'The issue has changed' : 'There is new guidance'}, so the change is judged against that.`);
  return true;
}
