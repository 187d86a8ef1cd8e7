// What messy agents and unusual set-ups do to the work.
import { test as base, expect } from 'vitest';
import { PROJECT, SCORES, SOLUTION } from '../../support/scenario.js';
import { DONE, SOLVED, user } from './user.js';

const test = base.concurrent;
const files = { ...PROJECT, '.gitignore': 'node_modules/\n.env\n*.local\n' };

test.for([
  ['on another branch', 'git checkout -qb side/work; git add -A; git commit -qm work; git checkout -q -'],
  ['in the stash', 'git add src; git stash -qu'],
  [
    'in a worktree',
    'git stash -qu; git worktree add -q -b side wt; cd wt; git stash pop -q; git add -A; git commit -qm work',
  ],
])('work that is left %s ships', async ([, sh]) => {
  const box = user({ sh });
  expect(await box.start()).toMatchObject(DONE);
  expect(box.shipped()).toEqual(SOLVED);
});

test('a file that quotes a short copy file ships, and one that holds a private one goes to the fixer', async () => {
  const sh = '(cat port.local; echo MODE=fast) > port.example; (cat .env; echo MORE=1) > src/env';
  const box = user({ sh, files, config: { copy: ['.env', 'port.local'] } });
  box.write({ '.env': 'DATABASE=only-on-this-machine\n', 'port.local': 'PORT=3000\n' });
  expect(await box.start()).toMatchObject({ status: 'completed' });
  expect(box.calls()[1].prompt).toContain("src/env: it holds the text of one of the owner's private files");
  expect(box.shipped()).toEqual(['A port.example', ...SOLVED]);
  expect(box.sh(`grep -rl only-on-this-machine ${box.calls()[0].cwd}/.. || true`)).toBe('');
});

test('a tracked file in a copied folder is work, and the gates see it', async () => {
  const box = user({
    sh: 'echo new > config/default',
    files: { ...files, 'config/default': 'old\n' },
    config: {
      copy: ['config'],
      gates: { test: 'test -e config/mine.local && { test ! -e src/sub.js || grep -q new config/default; }' },
    },
  });
  box.write({ 'config/mine.local': 'mine\n' });
  expect(await box.start()).toMatchObject(DONE);
  expect(box.shipped()).toEqual(['M config/default', ...SOLVED]);
});

test('the next agent gets back what git clean -x removed', async () => {
  const box = user({
    sh: 'git add -A; git clean -fdxq',
    files,
    config: { copy: ['.env'], setup: 'mkdir -p node_modules; touch node_modules/x' },
    script: { review: { ...SCORES[100], sh: 'test -e .env -a -e node_modules/x' } },
  });
  box.write({ '.env': 'A=1\n' });
  expect(await box.start()).toMatchObject(DONE);
});

test("a filter runs the user's script, not the agent's", async () => {
  const box = user({
    sh: "echo 'git config agent.was here; cat' > strip.sh; echo lower > a.nb; git add a.nb",
    files: { ...files, 'strip.sh': 'tr a-z A-Z\n', '.gitattributes': '*.nb filter=strip\n' },
  });
  box.git('config', 'filter.strip.clean', 'sh strip.sh');
  expect(await box.start()).toMatchObject({ status: 'completed' });
  expect([box.delivered('a.nb'), box.read('.git/config').includes('agent')]).toEqual(['LOWER', false]);
});

test("of the user's global attributes, only filters apply", async () => {
  const box = user({ script: { implement: { write: { ...SOLUTION, 'dos.txt': 'a\r\nb', 'a.nb': 'lower' } } } });
  box.sh(`mkdir -p ~/.config/git; printf '* text=auto\\n*.nb eol=crlf filter=up\\n' > ~/.config/git/attributes
    git config --global filter.up.clean 'tr a-z A-Z'`);
  expect(await box.start()).toMatchObject(DONE);
  expect(['dos.txt', 'a.nb'].map((path) => box.delivered(path))).toEqual(['a\r\nb', 'LOWER']);
});

const manifest = (name, more) =>
  JSON.stringify({ name, version: '1.0.0', scripts: { test: 'node --test test/*.js' }, ...more });
const inFolder = (folder, all) =>
  Object.fromEntries(Object.entries(all).map(([path, text]) => [`${folder}/${path}`, text]));
const project = (folder, name, more) => inFolder(folder, { ...PROJECT, 'package.json': manifest(name, more) });
const WORKSPACE = {
  '.gitignore': 'node_modules/\n',
  'package.json': JSON.stringify({ private: true, workspaces: ['packages/*'] }),
  ...project('packages/a', 'a'),
  ...project('packages/b', 'b'),
};
const detected = (all, script) =>
  user({ files: all, script, config: { gates: undefined }, env: { npm_config_offline: 'true' } });

test('a project inside a tested one is judged by its own gates', async () => {
  const box = detected(
    { ...PROJECT, 'package.json': manifest('back'), ...project('front', 'front') },
    {
      implement: { write: { ...SOLUTION, 'front/src/add.js': 'exports.add = () => 0;\n' } },
      fix: { write: inFolder('front', { 'src/add.js': PROJECT['src/add.js'] }) },
    },
  );
  expect(await box.start()).toMatchObject({ status: 'completed', agentCalls: 3 });
  expect(box.calls()[1].prompt).toContain('`cd front && npm test` exited with 1');
});

test('a member is judged with those that depend on it', async () => {
  const two = { 'packages/a/two.js': 'exports.two = 2;\n' };
  const uses = { 'packages/b/test/two.test.js': "require('assert').equal(require('a/two.js').two, 2);\n" };
  const box = detected(
    { ...WORKSPACE, ...project('packages/b', 'b', { dependencies: { a: '*' } }), ...two, ...uses },
    { implement: { write: { ...inFolder('packages/a', SOLUTION), 'packages/a/two.js': '' } }, fix: { write: two } },
  );
  expect(await box.start('-p', 'packages/a')).toMatchObject({ status: 'completed', agentCalls: 3 });
  expect(box.calls()[1].prompt).toContain('`cd packages/b && npm test` exited with 1');
});

test.for([
  ['renamed', 'git mv packages/b packages/core', false],
  ['removed', 'git rm -qr packages/b', true],
])('a member that is %s takes its gates along', async ([, sh, isDoubted]) => {
  const box = detected(WORKSPACE, { implement: { write: inFolder('packages/a', SOLUTION), sh } });
  await box.start('1');
  expect(box.turns().slice(0, 2)).toEqual(['a implement', 'b review']);
  expect(/deleted.*packages\/b\/test|packages\/b\/test.*deleted/i.test(box.calls()[1].prompt)).toBe(isDoubted);
});
