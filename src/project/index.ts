import { type Gates, gateIn } from '../domain/evidence/gate.js';
import { commandIn } from '../domain/text/folders.js';
import { digest } from '../system/digest.js';
import type { Environment } from '../system/environment.js';
import { CheckoutFolder } from './checkout-folder.js';
import { type Part, partsFor } from './parts.js';
import { isolateCommand, needsOwnPython } from './python.js';
import type { Language } from './toolchain.js';

export { checkoutEnv } from './environment.js';

export interface Project {
  /** That of the first folder's project. */
  folder: string;
  /** The main one first. Node counts as `typescript`. */
  languages: Language[];
  /**
   * Shell commands for the checkout's top, in the order they run: `build`, `lint`, `test`, or `go-test` where several
   * languages have gates, or `test in packages/lib` for another project's.
   */
  gates: Gates;
  /** The lint commands among them that may run beside the tests. */
  readingLinters: string[];
  /** A shell command that gives the checkout its own Python environment. It runs before any setup, and may be repeated. */
  isolate: string | null;
  /** A shell command that installs dependencies and leaves tracked files unchanged. */
  setup: string | null;
  /** Shell commands, by language, that fetch what the gates would fetch for themselves. */
  fetches: Gates;
  /** Changes when `isolate` and `setup` must run again. */
  setupKey: string;
  /** Gitignore patterns, in order, for what setup and gates generate. */
  artifacts: string[];
}

/** For every project, since an agent may bring in a language. The first two may also be links to the user's. */
const ARTIFACTS = [
  'node_modules',
  '.venv',
  '__pycache__/',
  '*.egg-info/',
  '.pytest_cache/',
  '.ruff_cache/',
  '.pnpm-store/',
];

function gatesOf(parts: Part[], main: string): Gates {
  const byCommand = new Map<string, string>();
  for (const { checkout, gates } of parts) {
    for (const [name, gate] of Object.entries(gates)) {
      const command = commandIn(checkout.folder, gate);
      if (!byCommand.has(command))
        byCommand.set(command, checkout.folder === main ? name : gateIn(name, checkout.folder));
    }
  }
  return Object.fromEntries([...byCommand].map(([command, name]) => [name, command]));
}

/** A pattern that starts with a slash is meant for the project's folder, or its workspace's. */
function artifactsOf({ checkout, toolchains }: Part): string[] {
  return toolchains.flatMap(({ artifacts = [], outerPackage = checkout, workspace = outerPackage }) =>
    [checkout, workspace].flatMap(({ folder }) =>
      artifacts.map((pattern) => pattern.replace(/^!?\//, (start) => (folder ? `${start}${folder}/` : start))),
    ),
  );
}

/**
 * The projects that `folders` of the checkout `dir` belong to. The first is where the run was started, and the others
 * hold changed files. Reads files only, and takes a broken manifest for an empty one.
 */
export function detectProject(dir: string, env: Environment, folders = ['']): Project {
  const top = new CheckoutFolder(dir, env);
  const { main, parts } = partsFor(top, folders);
  const found = parts.flatMap(({ checkout, toolchains }) => toolchains.map((each) => ({ ...each, checkout })));
  const steps = [
    ...new Set(
      found.flatMap(({ setup, workspace, outerPackage, checkout }) =>
        setup ? commandIn((workspace ?? outerPackage ?? checkout).folder, setup) : [],
      ),
    ),
  ];
  const setup = steps.length > 1 ? steps.map((step) => `(${step})`).join(' && ') : (steps[0] ?? null);
  const withPython = [top, ...parts.map(({ checkout }) => checkout)].filter(needsOwnPython);
  const isolate = withPython.length > 0 ? isolateCommand(withPython.map(({ folder }) => folder)) : null;
  const inputs = [...new Set(found.flatMap(({ setupInputs }) => setupInputs ?? []))].sort();
  const mainFirst = [...found.filter(({ checkout }) => checkout.folder === main), ...found];
  return {
    folder: main,
    languages: [...new Set(mainFirst.map(({ language }) => language))],
    gates: gatesOf(parts, main),
    readingLinters: found.flatMap(({ gates, lintOnlyReads, checkout }) =>
      lintOnlyReads && gates.lint ? commandIn(checkout.folder, gates.lint) : [],
    ),
    isolate,
    setup,
    fetches: Object.fromEntries(
      mainFirst
        .toReversed()
        .flatMap(({ language, fetch, checkout }) => (fetch ? [[language, commandIn(checkout.folder, fetch)]] : [])),
    ),
    setupKey: digest(JSON.stringify([isolate, steps.toSorted(), inputs])),
    artifacts: [...new Set([...ARTIFACTS, ...parts.flatMap(artifactsOf)])],
  };
}
