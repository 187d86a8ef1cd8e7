import { dirname } from 'node:path';
import * as shlex from 'shlex';
import { packagePath } from '../system/package-path.js';
import type { CheckoutFolder } from './checkout-folder.js';
import { readRequirements } from './python-requirements.js';
import type { Detector } from './toolchain.js';

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'pytest.ini', 'tox.ini', 'Pipfile', 'manage.py'];
const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;
const REQUIREMENTS_FILE = /(^|\/)[\w-]*requirements[\w/-]*\.txt$/;
const SAMPLED_TESTS = 20;

const script = (name: string) => shlex.quote(packagePath(`bin/python/${name}`));

/** Wider than "is a Python project": a configured gate may run Python anywhere, and an agent may start a project. */
export function needsOwnPython(checkout: CheckoutFolder): boolean {
  return (
    Boolean(checkout.env.VIRTUAL_ENV) ||
    checkout.has(...MANIFESTS) ||
    checkout.files.some((path) => path.endsWith('.py'))
  );
}

/** `checkoutEnv` sets the variable, unless there is no Python: then the first gate that needs one says so. */
export function isolateCommand(folders: string[]): string {
  const inner = [...new Set(folders)].filter(Boolean).map(shlex.quote);
  return `[ -z "$AUTORESEARCH_PYTHON" ] || "$AUTORESEARCH_PYTHON" ${[script('isolate.py'), ...inner].join(' ')}`;
}

const isUvWorkspace = (checkout: CheckoutFolder) => /^\[tool\.uv\.workspace\]/m.test(checkout.text('pyproject.toml'));
const uvRootOf = (checkout: CheckoutFolder) =>
  [checkout, ...checkout.outer.filter(isUvWorkspace)].find((each) => each.has('uv.lock'));

const ensure = (args: string[]) => `python ${script('ensure.py')} ${shlex.join(args)}`;

function setup(checkout: CheckoutFolder): string | null {
  const { runtime, development } = readRequirements(checkout);
  // Without the network a sync may fail although the caller's environment has all that is needed.
  const orPresent = `|| ${ensure(['--check', ...runtime])}`;
  if (uvRootOf(checkout) && checkout.findTool('uv'))
    return `uv sync --frozen --inexact${isUvWorkspace(checkout) ? ' --all-packages' : ''} ${orPresent}`;
  if (checkout.has('poetry.lock') && checkout.findTool('poetry')) return `poetry install --no-interaction ${orPresent}`;
  // Development lists hold much that no gate needs, and a gate whose tool is missing names it.
  const steps = [runtime.length && ensure(runtime), development.length && `{ ${ensure(development)} || true; }`];
  return steps.filter(Boolean).join(' && ') || null;
}

function testGate(checkout: CheckoutFolder, declared: string): string | null {
  const tests = checkout.files.filter((path) => TEST_FILE.test(path));
  const chosePytest = /pytest/.test(declared) || checkout.has('pytest.ini', 'conftest.py', 'tests/conftest.py');
  if (!chosePytest && checkout.has('manage.py')) return 'python manage.py test';
  const [first] = tests.toSorted((a, b) => a.split('/').length - b.split('/').length);
  // pytest fails when it finds no test.
  if (!first) return /^\s*python_files\b/m.test(declared) ? 'pytest' : null;
  const isUnittest = (path: string) => /\bTestCase\b/.test(checkout.text(path)) && !/pytest/.test(checkout.text(path));
  if (chosePytest || checkout.findTool('pytest') || !tests.slice(0, SAMPLED_TESTS).every(isUnittest)) return 'pytest';
  const folder = dirname(first);
  const isFound = folder === '.' || checkout.has(`${folder}/__init__.py`);
  return isFound ? 'python -m unittest discover' : `python -m unittest discover -s ${shlex.quote(folder)}`;
}

/** A project that lints only some folders need not be clean elsewhere. */
function ruffGate(checkout: CheckoutFolder): string {
  const [, named = ''] = /^[^#\n]*\bruff check\b([^#;&|\n]*)/m.exec(checkout.automation()) ?? [];
  const paths = named.match(/\S+/g)?.filter((word) => !/^--[\w-]+=|^--(no-)?fix$/.test(word)) ?? [];
  const arePlain = paths.length > 0 && paths.every((path) => /^\w[\w./-]*$/.test(path) && checkout.has(path));
  return `ruff check ${arePlain ? paths.join(' ') : '.'}`;
}

export const python: Detector = {
  language: 'python',
  sources: /\.py$/,
  detect(checkout) {
    const sources = checkout.files.filter((path) => path.endsWith('.py'));
    const isDeclared =
      checkout.has('pyproject.toml') || (sources.length && checkout.has(...MANIFESTS, 'requirements.txt'));
    // A stray test script deep inside another language's project does not make it a Python one.
    const hasOwnTests = sources.some((path) => TEST_FILE.test(path) && /^(tests?\/|[^/]*$)/.test(path));
    if (!isDeclared && !hasOwnTests) return null;
    const lists = checkout.text(...checkout.files.filter((path) => REQUIREMENTS_FILE.test(path)));
    const declared = `${checkout.text(...MANIFESTS)}\n${lists}`;
    const usesRuff =
      checkout.has('ruff.toml', '.ruff.toml') ||
      /^\[tool\.ruff[\].]/m.test(declared) ||
      (/\bruff\b/.test(declared + checkout.automation()) && checkout.findTool('ruff') !== null);
    const test = testGate(checkout, declared);
    const { development } = readRequirements(checkout);
    return {
      gates: { lint: usesRuff ? ruffGate(checkout) : null, test },
      // Set-up does without a development requirement that it cannot install, which the tests may import.
      fetch:
        test === 'pytest' && development.length > 0
          ? `${ensure(['--check', ...development])} || pytest --collect-only -q`
          : undefined,
      lintOnlyReads: !/^\s*fix\s*=\s*true/m.test(declared + checkout.text('ruff.toml', '.ruff.toml')),
      setup: setup(checkout),
      setupInputs: [lists, (uvRootOf(checkout) ?? checkout).text('uv.lock', 'poetry.lock')],
      artifacts: ['.coverage', '.mypy_cache/', '.hypothesis/', '.tox/'],
    };
  },
};
