import type { Problem } from '../../../domain/text/problems.js';
import type { Environment } from '../../../system/environment.js';
import type { Remote } from '../../git/remote-address.js';
import type { Platform } from './platform.js';

export type PlatformFlag =
  /** `expected` completes "Use …" when the value is blank. */
  | { kind: 'setting'; value: string; help: string; expected: string }
  /** It is never quoted, saved or left in the process list. */
  | { kind: 'token'; value: string; help: string }
  /** Another name for `--target-branch`. */
  | { kind: 'target-branch'; value: string }
  /** People still type it, so it gets a better answer than "unknown option". */
  | { kind: 'refused'; value: string; problem: Problem };

/** All that the rest of the product knows of a platform. Every command loads it, so it imports little. */
export interface Declaration {
  /** For `--issue-source`. */
  name: string;
  /** By their names in the typed API: `codeupOrg` is `--codeup-org`. */
  flags: Record<string, PlatformFlag>;
  /** The variables that hold its tokens. Their values are masked, and no agent or gate gets them. */
  secretVariables: string[];
  /** Whether a project with these remotes is on it. */
  claims(remotes: Remote[], env: Environment): boolean;
  load(): Promise<Platform>;
}
