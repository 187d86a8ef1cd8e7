import { makeBlocks, wholeMakefile } from '../domain/evidence/exam/reach.js';
import { digest } from '../system/digest.js';
import type { Environment } from '../system/environment.js';
import { Checkout } from './checkout.js';
import { go } from './go.js';
import { java } from './java.js';
import { node } from './node.js';
import { isolateCommand, needsOwnPython, python } from './python.js';
import { rust } from './rust.js';
import type { Detector, Language, Toolchain } from './toolchain.js';

export { checkoutEnv } from './environment.js';

export interface Project {
  /** The main one first. Node counts as `typescript`. */
  languages: Language[];
  /** Shell commands in the order they run: `build`, `lint`, `test`, or `go-test` where several languages have gates. */
  gates: Record<string, string>;
  /** The lint commands among them that may run beside the tests. */
  readingLinters: string[];
  /** A shell command that gives the checkout its own Python environment. It runs before any setup, and may be repeated. */
  isolate: string | null;
  /** A shell command that installs dependencies and leaves tracked files unchanged. */
  setup: string | null;
  /** Changes when `isolate` and `setup` must run again. */
  setupKey: string;
  /** Gitignore patterns, in order, for what setup and gates generate. */
  artifacts: string[];
}

const DETECTORS = [go, rust, java, python, node];
/** Listed for every project, since an agent may bring in a language that the base does not have. */
const ARTIFACTS = ['node_modules/', '.venv/', '__pycache__/', '*.egg-info/', '.pytest_cache/', '.ruff_cache/'];

type Found = Toolchain & { language: Language };

function findToolchains(checkout: Checkout): Found[] {
  const size = ({ sources }: Detector) => checkout.files.filter((path) => sources.test(path)).length;
  const bySize = DETECTORS.toSorted((a, b) => size(b) - size(a));
  const found = bySize.flatMap((detector) => {
    const toolchain = detector.detect(checkout);
    return toolchain ? [{ ...toolchain, language: detector.language }] : [];
  });
  if (found.length) return found;
  // Sources without a manifest give no gate, but still tell which guidance the agents need.
  return bySize.filter(size).map(({ language }) => ({ language, gates: {} }));
}

function nameGates(found: Found[]): Record<string, string> {
  const gated = found.filter(({ gates }) => Object.values(gates).some(Boolean));
  const entries = gated.flatMap(({ language, gates }) =>
    Object.entries(gates).flatMap(([name, command]) =>
      command ? [[gated.length > 1 ? `${language}-${name}` : name, command]] : [],
    ),
  );
  return Object.fromEntries(entries);
}

/** For a project whose tests no toolchain's files tell of. */
function withMakeTest(gates: Record<string, string>, checkout: Checkout): Record<string, string> {
  if (Object.keys(gates).some((name) => name.endsWith('test'))) return gates;
  const makefile = wholeMakefile((path) => checkout.text(path));
  return makeBlocks(makefile).some(({ names, isRule }) => isRule && names.includes('test'))
    ? { ...gates, test: 'make test' }
    : gates;
}

/** Reads files only, and takes a broken manifest for an empty one. */
export function detectProject(dir: string, env: Environment): Project {
  const checkout = new Checkout(dir, env);
  const found = findToolchains(checkout);
  const steps = found.flatMap(({ setup }) => setup ?? []);
  const setup = steps.length > 1 ? steps.map((step) => `(${step})`).join(' && ') : (steps[0] ?? null);
  const isolate = needsOwnPython(checkout) ? isolateCommand() : null;
  const inputs = found.flatMap(({ setupInputs }) => setupInputs ?? []).sort();
  return {
    languages: found.map(({ language }) => language),
    gates: withMakeTest(nameGates(found), checkout),
    readingLinters: found.flatMap(({ gates, lintOnlyReads }) => (lintOnlyReads && gates.lint) || []),
    isolate,
    setup,
    setupKey: digest(JSON.stringify([isolate, steps.toSorted(), inputs])),
    artifacts: [...ARTIFACTS, ...found.flatMap(({ artifacts }) => [...new Set(artifacts)])],
  };
}
