// The steps before the first round.
import type { PreparedIssue } from '../../activities/types.js';
import { ownerOfRound } from '../../domain/run/rotation.js';
import type { IssueEvent } from '../../domain/state/issue.js';
import { awaitsWriter, uiNotChecked } from '../../domain/state/progress.js';
import { backgroundOf, type IssueOutline } from '../../domain/state/work.js';
import { isUiOn } from '../../domain/ui/settings.js';
import { askAgent } from '../run/ask-agent.js';
import { RunEnded } from '../run/ending.js';
import { activities } from '../run/policies.js';
import type { IssueRun } from './run.js';

export async function prepareWorkspace(run: IssueRun, issue: IssueOutline): Promise<PreparedIssue> {
  const outset = await activities('prepare').prepareIssue(run.key, run.beginJob('prepare'));
  run.apply({ type: 'prepared', issue, outset });
  if (outset.pinned) run.log("The branch holds a person's commits. They are built on, and kept.");
  if (run.request.resume?.isApproved && !run.work.head.review)
    run.note('The issue has changed since the run asked for approval, so the change is judged again.');
  return outset;
}

/** Ends the run before an agent is paid for work that no browser could check. */
export async function requireBrowser(run: IssueRun, isWanted: boolean): Promise<void> {
  if (!isUiOn(run.request.settings.ui, isWanted) || !awaitsWriter(run.work)) return;
  const label = 'try the browser';
  const { obstacle } = await activities(label).tryBrowser(run.key, run.beginJob(label));
  if (obstacle) throw new RunEnded(uiNotChecked(obstacle));
}

/** Goes on while the first agent works. A failure is met again, and reported, by the first gate. */
export async function runBaseline(run: IssueRun, { needsBaseline, base, commit }: PreparedIssue): Promise<void> {
  if (!needsBaseline) return;
  await activities('run the tests on the base')
    .runBaseline(run.key, { step: run.nextStep('gates', commit), base })
    .catch(() => {});
}

/** Lets through the edits to protected files that an earlier run held back, as far as the owner now allows. */
export async function releaseWithheld(run: IssueRun): Promise<IssueEvent> {
  const { commit, tree, withheld, review } = run.work.head;
  const input = { commit, tree, withheld, isApproved: review?.isApproved === true, at: Date.now() };
  return { type: 'released', ...(await activities('release protected files').releaseWithheld(run.key, input)) };
}

export async function planWork(run: IssueRun): Promise<IssueEvent> {
  const { work } = run;
  const round = work.round + 1;
  const wanted = { agent: ownerOfRound(run.view.agents, round), conversation: null };
  const turn = { role: 'plan', round, stage: 'planning', wanted, author: null, from: work.head.commit } as const;
  const { answer } = await askAgent(run, { ...turn, askAgain: false, writes: false }, (call, attempt) =>
    call.planIssue(run.key, attempt, backgroundOf(work)),
  );
  const subtasks = answer.kind === 'valid' ? answer.value : null;
  const titles = subtasks?.map(({ title }, index) => `${index + 1}. ${title}`);
  run.log(titles ? `Plan: ${titles.join('; ')}` : 'The plan is unusable, so the issue is one subtask.');
  return { type: 'planned', subtasks };
}
