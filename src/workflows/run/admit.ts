import { CancellationScope, workflowInfo } from '@temporalio/workflow';
import type { RunRequest, Signed } from '../../domain/run/request.js';
import { quickActivities } from './policies.js';

/** Fails the workflow unless its input is signed. Returns the carried state, which only continue-as-new may supply. */
export async function admit<State>(input: Signed<RunRequest>, carried: State | undefined): Promise<State | null> {
  await CancellationScope.nonCancellable(() => quickActivities('check the signature').admit(input));
  return (workflowInfo().continuedFromExecutionRunId && carried) || null;
}
