import { CancellationScope, workflowInfo } from '@temporalio/workflow';
import type { View } from '../../domain/journal/view.js';
import { type ClosingStep, closingStepsOf, needsForge } from '../../domain/run/closing.js';
import type { RunRequest, Signed } from '../../domain/run/request.js';
import type { Ending } from '../../domain/run/result.js';
import { firstState, type RunState } from '../../domain/state/run.js';
import type { Rules } from '../../domain/state/run-events.js';
import { causeOf } from './ending.js';
import { witnessOutages } from './persist.js';
import { activities, closingActivities, quickActivities } from './policies.js';
import { Run } from './run.js';

const NEED_CHECKPOINT: ClosingStep[] = ['leave the merge queue', 'settle the branch', 'record the standing'];

async function close(run: Run, ending: Ending): Promise<void> {
  run.apply({ type: 'ending', ending });
  const view = () => ({ ...run.view, ...ending });
  for (const step of closingStepsOf(view(), run.request)) {
    const checkpoint = NEED_CHECKPOINT.includes(step) ? run.checkpoint : null;
    const taking = needsForge(step, run.request)
      ? run.withForge(() => activities(step).closeRun(run.key, step, view(), checkpoint))
      : closingActivities(step).closeRun(run.key, step, view(), checkpoint);
    const failure = await taking.catch((error) => `Could not ${step}: ${causeOf(error)}`);
    if (failure) run.note(failure);
  }
  run.apply({ type: 'closed' });
  run.record(null);
}

/**
 * How every run goes: its signature is checked, it takes its `steps`, and it is closed. An abort cuts the steps
 * short, and an error in them is an ending like any other. Returns the last view.
 */
export async function conduct<R extends RunRequest, V extends View, W, E>(
  rules: Rules<R, V, W, E>,
  steps: (run: Run<R, V, W, E>) => Promise<Ending>,
  input: Signed<R>,
  given: RunState<V, W> | undefined,
): Promise<V> {
  // Anyone can pass a second argument to a start, so only continue-as-new may supply the state.
  const { runId: own, firstExecutionRunId: first, continuedFromExecutionRunId: previous } = workflowInfo();
  const carried = (previous && given) || null;
  const isClosing = Boolean(carried?.ending);
  await CancellationScope.nonCancellable(() =>
    quickActivities('check the signature').admit(input, { own, first, previous }, isClosing),
  );
  const run = new Run(input, rules, carried ?? firstState(rules.firstView(input.request), input.request, Date.now()));
  witnessOutages(run);
  const ending = run.state.ending ?? (await run.abortable(() => steps(run)));
  await run.uninterrupted(() => close(run, ending));
  return run.view;
}
