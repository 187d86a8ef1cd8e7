import { continueAsNew } from '@temporalio/workflow';
import type { IssueRequest } from '../../domain/loop/request.js';
import { firstIssueView, type IssueView } from '../../domain/loop/view.js';
import type { Signed } from '../../domain/run/request.js';
import type { Ending, RunResult } from '../../domain/run/result.js';
import { admit } from '../run/admit.js';
import { asEnding } from '../run/ending.js';
import { firstState, Run, type RunState } from '../run/run.js';
import { planWork, prepareWorkspace, readIssue } from './begin.js';
import { deliver, leaveDraft } from './deliver.js';
import { finish } from './finish.js';
import { rotateUntilAccepted } from './rotate.js';
import { type IssueRun, publish, type Work } from './work.js';

interface Continued {
  state: RunState<IssueView>;
  work: Work;
}

async function begin(run: IssueRun) {
  const issue = await readIssue(run);
  const workspace = await prepareWorkspace(run, issue);
  await planWork(run, workspace.work, issue);
  return workspace;
}

async function takeToTheEnd(run: IssueRun, continued: Continued | null): Promise<Ending | Continued> {
  const { work, gatesReady } = continued ? { ...continued, gatesReady: Promise.resolve() } : await begin(run);
  publish(run, work);
  for (;;) {
    const outcome = await (work.accepted ? deliver(run, work) : rotateUntilAccepted(run, work, gatesReady)).catch(
      asEnding,
    );
    if (outcome === 'history-is-long') return { state: run.state, work };
    if (outcome === 'accepted' || outcome === 'sent-back') work.accepted = outcome === 'accepted';
    else return outcome.status === 'blocked' ? leaveDraft(run, work, outcome) : outcome;
  }
}

export async function IssueWorkflow(input: Signed<IssueRequest>, carried?: Continued): Promise<RunResult> {
  const continued = await admit(input, carried);
  const run = new Run(input.request, continued?.state ?? firstState(firstIssueView(input.request)));
  const next = await run.abortable(() => takeToTheEnd(run, continued));
  return 'status' in next ? finish(run, next) : continueAsNew<typeof IssueWorkflow>(input, next);
}
