import type { Flags } from '../config/load.js';
import type { StartMode } from '../domain/run/start.js';
import { UserError } from '../domain/text/problems.js';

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
