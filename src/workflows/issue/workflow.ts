import { WORKING } from '../../domain/batch/comments.js';
import type { IssueRequest } from '../../domain/loop/request.js';
import { resultOf } from '../../domain/loop/view.js';
import type { Signed } from '../../domain/run/request.js';
import type { Ending, RunResult } from '../../domain/run/result.js';
import { ISSUE_RULES, type IssueState } from '../../domain/state/issue.js';
import { conduct } from '../run/conduct.js';
import { asEnding } from '../run/ending.js';
import { planWork, prepareWorkspace, releaseWithheld, requireBrowser, runBaseline } from './begin.js';
import { deliver, leaveDraft } from './deliver.js';
import { rotateUntilAccepted } from './rotate.js';
import type { IssueRun } from './run.js';
import { readIssue, showOnIssue } from './tracker.js';

async function resolveIssue(run: IssueRun): Promise<Ending> {
  let baseline = Promise.resolve();
  // A run that has continued as new has its work already.
  if (!run.state.work) {
    const issue = await readIssue(run);
    await showOnIssue(run, WORKING);
    const outset = await prepareWorkspace(run, issue);
    if (run.work.head.withheld.length > 0) run.apply(await releaseWithheld(run));
    await requireBrowser(run, issue.hasFlows || run.work.plannedUi || run.work.head.flows !== undefined);
    if (!run.work.head.gate) baseline = runBaseline(run, outset);
  }
  if (run.work.needsPlan) {
    run.apply(await planWork(run));
    if (run.work.plannedUi) await requireBrowser(run, true);
  }
  for (;;) {
    if (!run.work.accepted) await rotateUntilAccepted(run, baseline);
    const delivered = await deliver(run);
    if (delivered !== 'sent-back') return delivered;
    run.showRunning();
  }
}

async function steps(run: IssueRun): Promise<Ending> {
  const ending = await resolveIssue(run).catch(asEnding);
  if (ending.status === 'blocked') await leaveDraft(run, ending.publicReason ?? ending.reason);
  return ending;
}

export async function IssueWorkflow(input: Signed<IssueRequest>, carried?: IssueState): Promise<RunResult> {
  return resultOf(await conduct(ISSUE_RULES, steps, input, carried));
}
