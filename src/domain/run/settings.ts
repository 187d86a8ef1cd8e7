import type { UiSettings } from '../ui/settings.js';
import type { SandboxSettings } from './sandbox.js';

export type MergePolicy = 'auto' | 'approve' | 'never';

/** One agent of the rotation, as the user has set it up. */
export interface AgentSettings {
  name: string;
  /** The adapter that drives it: `custom`, or a built-in agent's name. */
  kind: string;
  /** Replaces the adapter's own executable. A custom agent always has one. */
  command: string[] | null;
  model: string | null;
  /** Added to its environment. `${NAME}` stands for a variable of the caller's, so that no secret is written here. */
  env?: Record<string, string>;
  /** Told a sum of dollars, it stops there by itself. */
  stopsAtBudget?: true;
  /** The user's own, by the name of an agent or a model. */
  prices?: Record<string, Price>;
}

/** Dollars for a million tokens. Cached tokens cost as much as other input, unless they have a price. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

export interface Budget {
  usd: number | null;
  tokens: number | null;
  timeMs: number | null;
  /** The most calls whose usage neither `usd` nor `tokens` can count. */
  uncountedCalls?: number;
  /** The user set no limit. */
  isDefault?: true;
}

export interface Timeouts {
  agentMs: number;
  idleMs: number;
  gateMs: number;
  /** The first wait after a passing fault; it doubles with each retry. */
  retryMs: number;
  /** The first wait after a rate limit that names no time; it doubles while the limit lasts. */
  rateLimitMs: number;
  /** How long CI may take for one commit. */
  ciMs: number;
  /** How long checks may take to appear before a change counts as having none. */
  ciGraceMs: number;
  /** The longest time between two looks at a change. */
  ciPollMs: number;
}

/** Each from the top of the repository, which is ''. */
export interface Folders {
  /** Where the run was started. Its project's gates judge the work. */
  work: string;
  /** Where `.autoresearch` is. */
  project: string;
  /** Where the `.autoresearch` with the config file is. */
  config: string;
}

export function foldersOf({ folders }: Pick<Settings, 'folders'>): Folders {
  return folders ?? { work: '', project: '', config: '' };
}

/** Flags, environment, config and defaults, resolved. It enters history, so it holds no secret. */
export interface Settings {
  agents: AgentSettings[];
  passingScore: number;
  maxRounds: number;
  maxConsecutiveFailures: number;
  maxRetries: number;
  plan: 'auto' | 'always' | 'never';
  merge: MergePolicy;
  /** It was given as a flag, so it also holds for `-c`, unless that has the flag too. */
  mergeIsExplicit: boolean;
  /** Which of these were given as flags, and so hold for `-c` in the same way. */
  explicit?: ('agents' | 'targetBranch')[];
  /** Shell commands by name, in the order they run; null means detect them. */
  gates: Record<string, string> | null;
  /** A shell command; false for none; null means detect it. */
  setup: string | false | null;
  copy: string[];
  sandbox?: SandboxSettings;
  /** Added to the default protected paths. */
  protect: string[];
  /** Globs of files that are exam, beyond those known by convention. */
  exam?: string[];
  /** Whether a test that is red on the base too needs the owner's word. Default: `ask`. */
  knownFailures?: 'ask' | 'allow';
  /** Globs that this run may change although they are protected or part of the exam. */
  allow: string[];
  allowTestChanges: boolean;
  /** False under `--no-hard-gate`: gate commands are not run, and nothing is merged unattended. */
  hardGate: boolean;
  ui: UiSettings;
  budget: Budget;
  timeouts: Timeouts;
  concurrency: number;
  targetBranch: string | null;
  /** Globs of CI checks that do not count. */
  ignoreChecks?: string[];
  /** The delivered commit gets a `Signed-off-by` line. */
  signOff?: true;
  /** False leaves out the user's git hooks. */
  hooks?: boolean;
  /** The user's checkout had uncommitted changes when the run, or its batch, began. */
  hadUncommitted?: boolean;
  /** Absent where all are the top. */
  folders?: Folders;
  /** What the run's branches begin with. Default: `autoresearch/`. */
  branchPrefix?: string;
}
