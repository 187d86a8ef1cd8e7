import { connect } from '../src/service/index.js';
import { openHome } from '../src/system/home.js';

/** A figure from a run that went wrong would mean nothing. */
export function expectEnd(result, wanted) {
  const missed = Object.entries(wanted).filter(([name, value]) => result[name] !== value);
  if (missed.length > 0) throw new Error(`Expected ${JSON.stringify(wanted)}, but got ${JSON.stringify(result)}.`);
}

/** The history's size in each of a run's executions, oldest first. All but the last were continued as new. */
export async function executionsOf({ env }, run: string) {
  const service = await connect(openHome(env), env, { worker: false });
  const sizes = [];
  let runId: string | undefined;
  do {
    const handle = service.client.workflow.getHandle(run, runId);
    const { historyLength, historySize } = await handle.describe();
    sizes.unshift({ events: historyLength, bytes: historySize });
    const [started] = (await handle.fetchHistory()).events;
    runId = started.workflowExecutionStartedEventAttributes.continuedExecutionRunId;
  } while (runId);
  await service.close();
  return sizes;
}
