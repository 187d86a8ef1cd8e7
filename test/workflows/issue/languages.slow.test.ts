import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ISSUE_FILE, sandbox } from '../../support/sandbox.js';
import { BROKEN, HAPPY, PROJECT, SOLUTION, sub } from '../../support/scenario.js';

const detected = { gates: undefined };
const output = (command, ...args) => execFileSync(command, args, { encoding: 'utf8' }).trim();

/** The first version is wrong, so a gate that tested anything else would show. */
async function completesAfterOneFix(box, changed, env = {}) {
  const result = await box.json(['start', '10'], env);
  expect(result).toMatchObject({ status: 'completed' });
  expect(box.turns()).toEqual(['a implement', 'b fix', 'c review']);
  expect(box.git('diff', '--name-only', 'main', result.commit).split('\n')).toEqual(changed);
}

test('a Node project gets its dependency in both checkouts, and none is committed though nothing ignores it', async () => {
  const manifest = {
    name: 'calc',
    scripts: { build: 'node -e "require(\'one\')"', test: 'node --test' },
    dependencies: { one: 'file:vendor/one' },
  };
  const files = {
    ...PROJECT,
    '.gitignore': '',
    'package.json': JSON.stringify(manifest),
    'vendor/one/package.json': '{"name":"one","version":"1.0.0"}',
    'vendor/one/index.js': '',
  };
  const script = { ...HAPPY, implement: { write: BROKEN, sh: 'test -d node_modules/one' }, fix: { write: sub() } };
  await completesAfterOneFix(sandbox({ files, script, config: detected }), Object.keys(SOLUTION), {
    npm_config_offline: 'true',
  });
});

test("a Python project is tested in its own tree, though an editable install of the user's is active", async () => {
  const module = (body) => ({
    'src/calc/__init__.py': `def add(a, b):\n    return a + b\n${body && `\n\ndef sub(a, b):\n    return ${body}\n`}`,
  });
  const testOf = (name, check) => ({
    [`tests/test_${name}.py`]: `from calc import ${name}\n\n\ndef test_${name}():\n    assert ${check}\n`,
  });
  const files = {
    'pyproject.toml': '[project]\nname = "calc"\nversion = "1"\n',
    ...module(''),
    ...testOf('add', 'add(1, 2) == 3'),
  };
  const script = {
    ...HAPPY,
    implement: { write: { ...module('a * b'), ...testOf('sub', 'sub(5, 3) == 2') } },
    fix: { write: module('a - b') },
  };
  const box = sandbox({ files, script, config: detected });
  const venv = join(box.folder, 'venv');
  output('python3', '-m', 'venv', '--without-pip', '--system-site-packages', venv);
  const site = output(join(venv, 'bin/python'), '-c', 'import site; print(site.getsitepackages()[0])');
  mkdirSync(site, { recursive: true });
  writeFileSync(join(site, '__editable__.calc-1.pth'), `${join(box.dir, 'src')}\n`);
  expect(output(join(venv, 'bin/python'), '-Bc', 'import calc; print(calc.__file__)')).toContain(box.dir);

  await completesAfterOneFix(box, ['src/calc/__init__.py', 'tests/test_sub.py'], {
    VIRTUAL_ENV: venv,
    PATH: `${venv}/bin:${box.env.PATH}`,
  });
  expect(box.calls()[1].prompt).toContain('assert 15 == 2');
  expect(box.calls()[0].prompt).not.toMatch(/cargo|Maven/);
});

test("a Rust project is gated by cargo, and fixed from its test's output", async () => {
  const lib = (body) => ({
    'src/lib.rs': `pub fn sub(a: i32, b: i32) -> i32 {\n    ${body}\n}\n\n#[test]\nfn subtracts() {\n    assert_eq!(sub(5, 3), 2);\n}\n`,
  });
  const files = {
    'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
    'src/lib.rs': '',
  };
  const box = sandbox({
    files,
    script: { ...HAPPY, implement: { write: lib('a * b') }, fix: { write: lib('a - b') } },
    config: detected,
  });
  await completesAfterOneFix(box, ['src/lib.rs'], {
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
  });
  expect(box.calls()[1].prompt).toContain('left: 15');
});

test('a repository with no commit gains its first gate during the run', async () => {
  const box = sandbox({
    files: {},
    script: { ...HAPPY, implement: { write: { ...PROJECT, ...BROKEN } }, fix: { write: sub() } },
    config: detected,
  });
  expect(await box.start()).toMatchObject({ status: 'completed' });
  expect(box.turns()).toEqual(['a implement', 'b fix', 'c review']);
  expect(box.git('rev-list', '--count', 'autoresearch/issue-010')).toBe('1');
});

test('having no gate is said, never shown as passed tests', async () => {
  const box = sandbox({
    files: { 'README.md': 'empty' },
    script: { ...HAPPY, implement: { write: { 'notes.txt': '1' } } },
    config: detected,
  });
  expect((await box.cli(['start', '10'])).stdout).toMatch(/completed[\s\S]*no test was run/);
  expect(box.read(ISSUE_FILE)).toContain('no test was run');
  expect(box.rows()[0][5]).toBe('no gates');
});

test("a linter runs beside the tests, and one that trips over a test's scratch file is not held against the tree", async () => {
  // No linter runs beside the tests on the base's code.
  const waits = 'test -f src/sub.js || exit 0; touch scratch; until test -f ~/linted; do sleep 0.05; done; rm scratch';
  const scripts = { lint: 'eslint .', test: waits };
  const eslint =
    '#!/bin/sh\ntest -f ~/linted && exit 0\nuntil test -f scratch; do sleep 0.05; done; touch ~/linted; exit 1\n';
  const box = sandbox({ files: { ...PROJECT, 'package.json': JSON.stringify({ scripts }) }, config: detected });
  writeFileSync(join(box.folder, 'eslint'), eslint, { mode: 0o755 });
  const result = await box.json(['start', '10'], { PATH: `${box.folder}:${box.env.PATH}` });
  expect(result).toMatchObject({ status: 'completed', agentCalls: 2 });
});
