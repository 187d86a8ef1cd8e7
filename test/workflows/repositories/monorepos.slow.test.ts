// Workspaces and toolchains with no config, each with the real tool and no network.
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, test as base, beforeAll, expect } from 'vitest';
import { ownService } from '../../support/own-service.js';
import { CAN_CONFINE } from '../../support/sandbox.js';
import { ISSUE, SCORES } from '../../support/scenario.js';
import { pathWith, works } from '../../support/tools.js';
import { installPackages } from './packages/install.js';
import { PROJECTS, WORKSPACES } from './projects.js';
import { user } from './user.js';

const test = base.concurrent;
let modules = '';
// A red gate is run again alone, which with these slow ones would hold up other files' tests.
const service = ownService();
afterAll(() => service.remove());
beforeAll(() => {
  modules = installPackages();
}, 300_000);

const REFACTORING = { json: { ...SCORES[100].json, testsExempt: 'It changes no behaviour.' } };
const PROGRAMS = {
  pnpm: 'pnpm/bin/pnpm.cjs',
  yarn: 'yarn/bin/yarn.js',
  berry: 'yarn-berry/bin/yarn.js',
};

/** A project that its own tool has installed and locked, and whose scripted agents write these files in turn. */
function given({ files, lock = ':', program, needs, env }, [implement, ...fixes], { skip }, sandbox = 'guard') {
  const PATH = pathWith('uv', 'poetry', 'bun');
  if (program in PROGRAMS)
    symlinkSync(join(modules, PROGRAMS[program]), join(PATH.split(':')[0], program.replace('berry', 'yarn')));
  const { RUSTUP_HOME = join(process.env.HOME, '.rustup') } = process.env;
  const all = { PATH, RUSTUP_HOME, ...env };
  skip(Boolean(needs) && !works(needs, all));
  const config = { gates: undefined, ...(CAN_CONFINE && { sandbox }) };
  const script = { implement: { write: implement }, fix: fixes.map((write) => ({ write })), review: REFACTORING };
  const box = user({ root: service.root, files, env: all, script, config });
  box.env.GRADLE_USER_HOME = join(box.env.HOME, 'gradle');
  box.sh(`${lock}; git add -A -- . ':!.autoresearch'; git commit -qm lock --allow-empty`);
  return box;
}

const shippedPaths = (box, branch) => box.shipped(branch).map((line) => line.slice(2));

const inEachSandbox = (name) => ['guard', 'strict'].map((sandbox) => [name, sandbox]);

test.for(Object.keys(PROJECTS).flatMap(inEachSandbox))(
  'the commands detected for %s run under %s, and tell red from green',
  { timeout: 300_000 },
  async ([name, sandbox], context) => {
    const { broken, mended, command } = PROJECTS[name];
    const box = given(PROJECTS[name], [broken, mended], context, sandbox);
    const result = await box.start();
    expect(result, result.stderr).toMatchObject({ status: 'completed', doubts: [] });
    expect(box.turns()).toEqual(['a implement', 'b fix', 'c review']);
    expect(box.calls()[1].prompt).toMatch(new RegExp(`\`${command}\` exited with 1`));
    expect(shippedPaths(box)).toEqual(Object.keys(mended));
  },
);

test.for(Object.keys(WORKSPACES).flatMap(inEachSandbox))(
  'in a workspace of %s under %s, a member is judged, and so is a change outside it',
  { timeout: 300_000 },
  async ([name, sandbox], context) => {
    const { app, lib } = WORKSPACES[name];
    const box = given(WORKSPACES[name], [app.broken, { ...app.mended, ...lib.broken }, lib.mended], context, sandbox);
    const result = await box.start('-p', 'apps/web');
    expect(result, result.stderr).toMatchObject({ status: 'completed', doubts: [] });
    expect(box.turns()).toEqual(['a implement', 'b fix', 'c fix', 'a review']);
    expect(box.calls()[0].prompt).toContain('the project in apps/web');
    expect(box.calls()[1].prompt).toMatch(/`cd apps\/web && .*test.*` exited with/);
    expect(box.calls()[2].prompt).toMatch(/`cd packages\/lib && .*test.*` exited with/);
    expect(shippedPaths(box)).toEqual(Object.keys({ ...app.mended, ...lib.mended }));
  },
);

test.for(Object.keys(WORKSPACES))(
  'at the top of a workspace of %s, every member is judged',
  { timeout: 300_000 },
  async (name, context) => {
    const { lib } = WORKSPACES[name];
    const box = given(WORKSPACES[name], [lib.broken, lib.mended], context);
    expect(await box.start()).toMatchObject({ status: 'completed', doubts: [] });
    expect(box.turns()).toEqual(['a implement', 'b fix', 'c review']);
  },
);

test('-c from the top goes on in the same member', async (context) => {
  const { app } = WORKSPACES.npm;
  const box = given(WORKSPACES.npm, [app.broken, app.mended], context);
  expect(await box.start('1', '-p', 'apps/web')).toMatchObject({ status: 'blocked' });
  expect(await box.start('-c')).toMatchObject({ status: 'completed' });
  expect(box.calls()[1].prompt).toContain('the project in apps/web');
});

test('a member with a .autoresearch of its own has its own issues, config and branches', async (context) => {
  const { app, lib } = WORKSPACES.npm;
  const box = given(WORKSPACES.npm, [{ ...app.mended, ...lib.broken }, lib.mended], context);
  const config = {
    ...JSON.parse(box.read('.autoresearch/config.yaml')),
    gates: { test: 'test -e own.local -a -e app.js' },
    copy: ['own.local'],
  };
  box.write({
    'apps/web/.autoresearch/config.yaml': JSON.stringify(config),
    'apps/web/.autoresearch/issues/issue-010-own.md': ISSUE,
    'apps/web/own.local': '',
  });
  const branch = 'autoresearch/apps-web-issue-010';
  expect(await box.start('-p', 'apps/web')).toMatchObject({ status: 'completed', agentCalls: 3, branch });
  expect(await box.json(['status', '10', '-p', 'apps/web'])).toMatchObject({ branch });
  expect(['apps/web', '.'].map((dir) => existsSync(join(box.dir, dir, '.autoresearch/results.tsv')))).toEqual([
    true,
    false,
  ]);
});

test('a dependency that cannot be fetched stops the run before any call, and code that does not compile does not', async (context) => {
  const { files, mended } = PROJECTS.Go;
  const withCode = (code, more) =>
    given(
      { ...PROJECTS.Go, files: { ...files, 'web.go': code, ...more }, env: { GOPROXY: 'off', GOFLAGS: '-mod=mod' } },
      [mended],
      context,
    );
  const lacking = withCode('package web\n\nimport _ "example.com/gone"\n', {
    'go.mod': `${files['go.mod']}\nrequire example.com/gone v1.0.0\n`,
  });
  expect(await lacking.start()).toMatchObject({
    agentCalls: 0,
    reason: expect.stringContaining('module lookup disabled'),
  });
  expect(await withCode('package web\n\nimport broken\n').start()).toMatchObject({ status: 'completed' });
});

test('so does a Python requirement that the tests import and that cannot be installed', async (context) => {
  const project = (imported) => ({
    needs: 'python3 -m pytest --version',
    env: { PIP_NO_INDEX: '1' },
    files: {
      'requirements-dev.txt': 'pytest\nunheardof\n',
      'app.py': 'PAGE = 3\n',
      'test_app.py': `import app, ${imported}\n\ndef test_page():\n    assert app.PAGE == 3\n`,
    },
  });
  const start = (imported) => given(project(imported), [{ 'app.py': 'PAGE = 3 + 0\n' }], context).start();
  const reason = expect.stringContaining("No module named 'unheardof'");
  expect(await start('unheardof')).toMatchObject({ agentCalls: 0, reason });
  expect(await start('os')).toMatchObject({ status: 'completed' });
});
