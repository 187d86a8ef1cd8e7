import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { collectingEnv, readResults } from '../../src/adapters/test-results/index.js';
import { checkoutEnv, detectProject } from '../../src/project/index.js';
import { works } from '../support/tools.js';
import { folder, write } from './folder.js';

type Strings = Record<string, string>;
const TOOLS = { PATH: process.env.PATH ?? '', RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup') };
const OFFLINE = { PIP_NO_INDEX: '1', npm_config_offline: 'true', CARGO_NET_OFFLINE: 'true' };
const shellWith = (extra: Strings = {}) => ({ ...TOOLS, ...OFFLINE, HOME: folder(), ...extra });

function sh(command: string, cwd: string, env: Strings) {
  const { status, stdout, stderr } = spawnSync('sh', ['-c', command], { cwd, env, encoding: 'utf8' });
  return { status, output: stdout + stderr };
}

function must(command: string, cwd: string, env: Strings): string {
  const { status, output } = sh(command, cwd, env);
  expect(status, output).toBe(0);
  return output.trim();
}

/** Sets up a checkout and passes its gates, as a run does, then checks that git sees nothing new. */
function passGates(files: Strings, user: string, shell: Strings) {
  const dir = folder(files);
  const env = checkoutEnv(dir, user, shell);
  const { isolate, setup, gates, artifacts } = detectProject(dir, shell);
  must('git init -q && git add -A', dir, env);
  write(dir, { '.git/info/exclude': artifacts.join('\n') });
  for (const command of [isolate, isolate, setup, ...Object.values(gates)]) if (command) must(command, dir, env);
  expect(must('git ls-files --modified --others --exclude-standard', dir, env)).toBe('');
  const failing = () => {
    const collection = { dir: folder(), checkout: dir };
    sh(gates.test, dir, { ...env, ...collectingEnv(collection, env, true) });
    return readResults(collection, { from: 0, to: Date.now() }).filter(({ status }) => status === 'failed').length;
  };
  return { dir, env, failing };
}

describe.runIf(works('python3 -c "import pytest, venv"', TOOLS))('Python', () => {
  const project = (root: string, sign: string) => ({
    'pyproject.toml': '[project]\nname = "calc"\ndependencies = ["helper>=1"]\n[dependency-groups]\ndev = ["pytest"]\n',
    [`${root}/calc/__init__.py`]: `import helper\ndef add(a, b):\n    return a ${sign} b\ndef main():\n    print(add(5, 3))\n`,
    'tests/test_calc.py': 'from calc import add\ndef test_add():\n    assert add(5, 3) == 8\n',
  });
  const finder = (source: string) =>
    `import sys\nfrom importlib.util import spec_from_file_location\nMAPPING = {'calc': '${source}/calc'}\nclass Finder:\n    @staticmethod\n    def find_spec(name, path=None, target=None):\n        return spec_from_file_location(name, MAPPING[name] + '/__init__.py') if name in MAPPING else None\nsys.meta_path.insert(0, Finder)\n`;
  const INSTALLS = {
    pth: (source: string) => ({ '__editable__.calc.pth': source }),
    finder: (source: string) => ({ '__editable__.calc.pth': 'import calc_finder', 'calc_finder.py': finder(source) }),
    PYTHONPATH: () => ({}),
  };

  /** The user's tree has a bug, and is installed in a .venv inside it. */
  function userTree(root: string, style: keyof typeof INSTALLS, options = '--system-site-packages') {
    const user = folder(project(root, '-'));
    const plain = shellWith();
    must(`python3 -m venv --without-pip ${options} .venv`, user, plain);
    const site = must('.venv/bin/python -c "import site; print(site.getsitepackages()[0])"', user, plain);
    const pytestSite = must('python3 -c "import pytest; print(pytest.__path__[0])"', user, TOOLS);
    write(site, {
      ...INSTALLS[style](join(user, root)),
      ...(options ? { 'pytest.pth': join(pytestSite, '..') } : {}),
      'helper.py': '',
      'helper-1.0.dist-info/METADATA': 'Name: helper\nVersion: 1.0\n',
      'calc-1.0.dist-info/METADATA': 'Name: calc\nVersion: 1.0\n',
      'calc-1.0.dist-info/entry_points.txt': '[console_scripts]\ncalc = calc:main\n',
    });
    const active = { ...plain, VIRTUAL_ENV: `${user}/.venv`, PATH: `${user}/.venv/bin:${plain.PATH}` };
    return { user, plain, active: style === 'PYTHONPATH' ? { ...active, PYTHONPATH: join(user, root) } : active };
  }

  it.each([
    ['src', 'pth'],
    ['.', 'finder'],
    ['code', 'pth'],
    ['src', 'PYTHONPATH'],
  ] as const)("tests the checkout, not the user's tree, with source in %s found through %s", (root, style) => {
    const { user, active } = userTree(root, style);
    expect(must('python -c "import calc; calc.main()"', folder(), active)).toBe('2');
    const { dir, env, failing } = passGates(project(root, '+'), user, active);
    expect(must('calc', dir, env)).toBe('8');
    write(dir, project(root, '*'));
    expect(failing()).toBe(1);
  });

  it("uses the user's .venv when it is not active", () => {
    const { user, plain } = userTree('src', 'pth');
    expect(passGates(project('src', '+'), user, plain).failing()).toBe(0);
  });

  it('fails setup, naming the dependency, when one can be neither found nor installed', () => {
    const { user, active } = userTree('src', 'pth');
    const dir = folder({ 'a.py': '', 'requirements.txt': '-e .\nhelper>=2  # newer\nother; python_version < "3"\n' });
    const { isolate, setup } = detectProject(dir, active);
    const { status, output } = sh(`(${isolate}) && ${setup}`, dir, checkoutEnv(dir, user, active));
    expect(output).toContain('Not installed: helper>=2\n');
    expect(status).not.toBe(0);
  });

  it("points a pytest from outside the caller's environment at the checkout", () => {
    const { user, active } = userTree('src', 'pth', '');
    const outside = folder({ pytest: `#!/bin/sh\nexec "${user}/.venv/bin/python" -c "import calc; calc.main()"\n` });
    const shell = { ...active, PATH: `${outside}:${active.PATH}` };
    const dir = folder(project('src', '+'));
    expect(must(`(${detectProject(dir, shell).isolate}) && pytest`, dir, checkoutEnv(dir, user, shell))).toBe('8');
  });
});

it.runIf(works('cargo --version', TOOLS))('builds and tests a Rust crate in its own target folder', () => {
  const source = (sum: number) => ({ 'src/lib.rs': `#[test]\nfn adds() { assert_eq!(5 + 3, ${sum}); }\n` });
  const shared = join(folder(), 'target');
  const crate = { 'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n', ...source(8) };
  const { dir, failing } = passGates(crate, folder(), shellWith({ CARGO_TARGET_DIR: shared }));
  expect(existsSync(shared)).toBe(false);
  write(dir, source(9));
  expect(failing()).toBe(1);
});

it('installs, builds and tests a Node project without leaving a lockfile', () => {
  const scripts = { build: 'mkdir dist && touch dist/a.js', test: 'node --test' };
  const files = {
    'package.json': JSON.stringify({ scripts, devDependencies: { eight: 'file:eight' } }),
    'eight/package.json': '{ "name": "eight", "version": "1.0.0" }',
    'eight/index.js': 'module.exports = 8;',
    'a.test.js': "require('node:test')('is 8', () => require('node:assert').equal(require('eight'), 8));",
  };
  const { dir, failing } = passGates(files, folder(), shellWith({ NODE_ENV: 'production' }));
  write(dir, { 'eight/index.js': 'module.exports = 9;' });
  expect(failing()).toBe(1);
});
