import { resultOf, summaryOf } from '../../domain/loop/view.js';
import type { Ending, RunResult } from '../../domain/run/result.js';
import { quickActivities } from '../run/policies.js';
import type { IssueRun } from './work.js';

/** The steps that every run ends with. Nothing cancels them, and one that fails does not stop the next. */
export function finish(run: IssueRun, ending: Ending): Promise<RunResult> {
  return run.uninterrupted(async () => {
    const { view, key } = run;
    const summary = () => summaryOf({ ...view, reason: ending.reason }, ending.status, new Date().toISOString());
    const { branch, commit } = view;
    await quickActivities('settle the branch')
      .settleRun(key, { branch, commit })
      .catch(run.couldNot('settle the branch'));
    if (commit === view.base) run.update({ commit: null });
    if (view.gates === 'none') run.remark('The project has no build, lint or test gate, so no test was run.');
    if (!run.request.settings.hardGate) run.remark('No gate command was run (--no-hard-gate).');
    if (view.costIsPartial && view.costUsd !== null) run.remark('The cost is partial: not every call reported one.');
    await quickActivities('tell the issue').reportToIssue(key, summary()).catch(run.couldNot('tell the issue'));
    await run.end(ending, 'record the result', (steps) => steps.closeIssueRun(key, summary()));
    return resultOf(view);
  });
}
