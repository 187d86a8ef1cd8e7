// Gates of different runs may share a port or a database. They run side by side until that is seen to go wrong.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hasJob } from '../../adapters/jobs/index.js';
import { exclusive } from '../../system/exclusive.js';
import type { RunContext } from '../run/context.js';
import { type CommandJob, type CommandRun, runCommands } from './commands.js';

interface GateTurn {
  runs: Promise<CommandRun[]>;
  hadCompany: boolean;
}

const DOOR = 'gates of this worker';
const running = new Set<GateTurn>();

/** In the folder of the batch, or of a run that is in none. */
function markerOf({ folder, request }: RunContext): string {
  return join(folder.dir, '..', request.batch?.key ?? request.key, 'gates-apart');
}

export function keepApart(context: RunContext): void {
  mkdirSync(dirname(markerOf(context)), { recursive: true });
  writeFileSync(markerOf(context), '');
}

export const isKeptApart = (context: RunContext) => existsSync(markerOf(context));

function begin(context: RunContext, job: CommandJob, hadCompany: boolean): GateTurn {
  context.cancelled.throwIfAborted();
  for (const other of running) other.hadCompany = true;
  const turn = { runs: runCommands(context, job), hadCompany: hadCompany || running.size > 0 };
  const end = () => running.delete(turn);
  running.add(turn);
  turn.runs.then(end, end);
  return turn;
}

const allEnded = () => Promise.allSettled([...running].map(({ runs }) => runs));

/** A turn that must be alone holds the door, so that none begins while it waits or runs. */
function awaitTurn(context: RunContext, job: CommandJob, isAlone: boolean): Promise<GateTurn> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(context.cancelled.reason);
    context.cancelled.addEventListener('abort', giveUp, { once: true });
    exclusive(DOOR, async () => {
      const mustBeAlone = (isAlone || isKeptApart(context)) && !context.cancelled.aborted;
      while (mustBeAlone && running.size > 0) await allEnded();
      context.cancelled.removeEventListener('abort', giveUp);
      resolve(begin(context, job, false));
      if (mustBeAlone) await allEnded();
    }).catch(reject);
  });
}

export async function runInTurn(context: RunContext, job: CommandJob, isAlone = false) {
  if (Object.keys(job.commands).length === 0) return { runs: [], hadCompany: false };
  // A job that an earlier worker began has had whatever company there was.
  const turn = hasJob(context.folder.job(job.step))
    ? begin(context, job, context.request.batch !== undefined)
    : await awaitTurn(context, job, isAlone);
  return { runs: await turn.runs, hadCompany: turn.hadCompany };
}
