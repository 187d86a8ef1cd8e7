import { branchInUse, holderOf } from '../adapters/git/branches.js';
import type { Git } from '../adapters/git/git.js';
import type { Flags } from '../config/load.js';
import { decideStart, type StartMode } from '../domain/run/restart.js';
import { UserError } from '../domain/text/problems.js';
import { asSentence } from '../domain/text/text.js';
import { type Connection, type Started, untilSwept } from './launch.js';
import { describeRun, type RunRecord } from './records.js';
import { hasWorkedIn } from './refs.js';

export interface StartOptions extends Flags {
  /** A path inside the project. Default: the current directory. */
  project?: string;
  /** Go on from the last run's branch. */
  continue?: boolean;
  /** Start afresh, whatever the last run did. */
  again?: boolean;
  /** With `continue` or `again`: leave out what `steer` and `revise` have said of the issue. */
  forget?: boolean;
}

export function modeOf(options: StartOptions): StartMode {
  if (options.continue && options.again) {
    throw new UserError({
      cause: '-c goes on from the last run, and --again starts afresh.',
      fix: 'Give one of them.',
    });
  }
  if (options.forget && !options.again && !options.continue)
    throw new UserError({ cause: '--forget is for an issue that has had a run.', fix: 'Give it with -c or --again.' });
  if (options.again) return 'again';
  return options.continue ? 'continue' : 'plain';
}

interface Asked {
  mode: StartMode;
  /** For messages, as in "the experiment tune". */
  what: string;
  git: Git;
}

/** Looks at an experiment's last run in this repository. `settled` is set when it is to be attached to or reported, and nothing starts. */
export async function lastRunOf(
  { home, service }: Pick<Connection, 'home'> & { service: Pick<Connection['service'], 'client'> },
  id: string,
  { mode, what, git }: Asked,
): Promise<{ last: RunRecord | null; settled: Started | null; goesOn: boolean }> {
  const found = await describeRun(service.client, id);
  const last = found && (found.open || !found.lab || (await hasWorkedIn(git, found.view.key))) ? found : null;
  const decided = decideStart(last?.view.status ?? null, mode);
  const decision = decided === 'report' && mode === 'continue' ? 'go-on' : decided;
  if (decision === 'refuse-open') {
    const fix = `Leave out --again to follow it, or stop it first: autoresearch abort ${id}`;
    throw new UserError({ cause: `A run of ${what} is still open.`, fix });
  }
  if (decision === 'refuse-ended') {
    const [why = ''] = (last?.view.reason ?? '').split('\n');
    const cause = `The last run of ${what} ended ${last?.view.status}: ${asSentence(why)}`;
    throw new UserError({ cause, fix: 'Add -c to go on from its branch, or --again to start afresh.' });
  }
  if (last && (decision === 'attach' || decision === 'report')) {
    return { last, settled: { how: decision === 'attach' ? 'attached' : 'reported', record: last }, goesOn: false };
  }
  if (found) await untilSwept(home, found);
  return { last, settled: null, goesOn: decision === 'go-on' };
}

export async function requireFree(git: Git, branch: string): Promise<void> {
  const holder = await holderOf(git, branch);
  if (holder) throw new UserError(branchInUse(branch, holder));
}
