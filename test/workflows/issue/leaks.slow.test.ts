// The ways by which a secret could get onto a branch, or to a forge.
import { test as base } from 'vitest';
import { PASSING } from '../../adapters/platforms/github/fake/index.js';
import { hosted } from '../../adapters/platforms/github/hosted.js';
import { sandbox } from '../../support/sandbox.js';
import { BROKEN, HAPPY, SOLUTION, sub } from '../../support/scenario.js';
import { githubToken, withLogin } from '../../support/secrets.js';
import { works } from '../../support/tools.js';
import { BEST, knobs, lab, trial } from '../experiment/lab.js';
import { BRANCH, user, withShell } from '../repositories/user.js';

const test = base.concurrent;
const TOKEN = githubToken('pushed');
const LEAKY = { ...SOLUTION, ...sub(TOKEN) };
const objectsOf = ({ repository }) => repository.git('cat-file', '--batch-all-objects', '--batch');
const branchesOf = (box) => box.git('log', '--branches', '--patch');

test('work that keeps a secret stays off its branch, with no hard gate too, until the owner allows it', async ({
  expect,
}) => {
  const box = sandbox({ script: { ...HAPPY, implement: { write: LEAKY } }, config: { maxRounds: 2 } });
  const { status, stderr, commit } = await box.start('--no-hard-gate');
  expect([status, box.turns()]).toEqual(['blocked', ['a implement', 'b fix']]);
  expect(stderr).toContain(`commit ${commit.slice(0, 8)}, and not on ${BRANCH}: src/sub.js:1 holds what looks`);
  expect(branchesOf(box)).not.toContain(TOKEN);

  box.script({ ...HAPPY, fix: { sh: `git -C ${box.dir} log --branches --patch > ${box.folder}/meanwhile` } });
  expect((await box.start('-c')).status).toBe('blocked');
  expect(box.read('../meanwhile') + branchesOf(box)).not.toContain(TOKEN);

  const before = box.calls().length;
  expect((await box.start('-c', '--allow', 'src/sub.js')).status).toBe('completed');
  expect(
    box
      .calls()
      .slice(before)
      .map(({ role }) => role),
  ).toEqual(['review']);
  expect(box.delivered('src/sub.js')).toContain(TOKEN);
});

test('a blocked branch has no round in its history that held a secret', async ({ expect }) => {
  const fix = [{ write: { 'notes.txt': 'still there' } }, { write: BROKEN }];
  const box = sandbox({ script: { implement: { write: LEAKY }, fix }, config: { maxRounds: 3 } });
  const { status, commit } = await box.start();
  expect([status, commit]).toEqual(['blocked', box.git('rev-parse', BRANCH)]);
  expect(box.delivered('notes.txt')).toBe('still there');
  expect(branchesOf(box)).not.toContain(TOKEN);
});

test('no draft is pushed of work that holds a secret', async (context) => {
  const { box, hub } = await hosted(context, { script: { implement: { write: LEAKY } }, config: { maxRounds: 1 } });
  const { status, stderr } = await box.start();
  context.expect([status, hub.pulls]).toEqual(['blocked', []]);
  context.expect(stderr).toMatch(/No draft was pushed: .*src\/sub.js:1 holds/);
  context.expect(objectsOf(hub) + JSON.stringify(hub.comments) + branchesOf(box)).not.toContain(TOKEN);
});

test('a secret that comes with a fix for CI is never pushed', async (context) => {
  const script = { ...HAPPY, fix: [{ write: sub(TOKEN) }, { write: sub('mended') }] };
  const { box, hub } = await hosted(context, { script });
  const red = { runs: [{ name: 'build', conclusion: 'failure', summary: 'It needs a token' }] };
  hub.ci = ({ file, pull }) => (!pull || file('src/sub.js').includes('mended') ? PASSING : red);
  context.expect((await box.start()).status).toBe('completed');
  context.expect(objectsOf(hub)).not.toContain(TOKEN);
});

test("a person's own commit is not pushed for them while it holds a secret, nor taken off the branch", async (context) => {
  const { expect } = context;
  const script = { ...HAPPY, implement: [{ write: SOLUTION, json: { outcome: 'question', summary: 'Which?' } }, {}] };
  const { box, hub } = await hosted(context, { script: { ...script, fix: { write: sub('mended') } } });
  await box.start();
  box.git('switch', '-q', BRANCH);
  box.commit(sub(TOKEN));
  const theirs = box.git('rev-parse', 'HEAD');
  box.git('switch', '-q', 'main');
  const { reason } = await box.start('-c');
  expect(reason).toContain(`Nothing was pushed, since in commit ${theirs.slice(0, 8)}, src/sub.js:1 holds`);
  expect(objectsOf(hub)).not.toContain(TOKEN);
  expect(box.git('rev-list', BRANCH)).toContain(theirs);
});

test('a secret that a hook puts in the message is not pushed', async (context) => {
  const { box, hub } = await hosted(context, { env: { DEPLOY_TOKEN: 'by-a-hook-4711' } });
  withShell(box).sh(
    `echo 'echo "Token: $DEPLOY_TOKEN" >> "$1"' > .git/hooks/commit-msg; chmod +x .git/hooks/commit-msg`,
  );
  context.expect((await box.start()).reason).toMatch(/the message of commit \w+ holds a secret/);
  context.expect(objectsOf(hub)).not.toContain('by-a-hook-4711');
});

test('an experiment that holds a secret is discarded, and is on neither branch', async ({ expect }) => {
  const experiment = [trial('with a token', { ...knobs(50), 'src/token': TOKEN }), trial('quicker', knobs(80))];
  const box = lab({ keys: { 'Max iterations': 2 }, script: { experiment } });
  expect(await box.optimize()).toMatchObject({ status: 'completed', kept: 1 });
  expect(box.results()[1].notes).toContain(
    'not measured: src/token:1 holds what looks like a credential (GITHUB_TOKEN)',
  );
  expect(box.delivered('src/knobs', BEST)).toBe('80 80 green');
  expect(branchesOf(box)).not.toContain(TOKEN);
});

test.runIf(works('git lfs version'))('a secret in a file of Git LFS goes to the fixer', async ({ expect }) => {
  const box = user({ sh: `printf 'data\\n${TOKEN}' > new.bin`, script: { fix: { write: { 'new.bin': 'data' } } } });
  box.sh("git lfs install; git lfs track '*.bin'; git add .gitattributes; git commit -qm lfs");
  expect((await box.start()).status).toBe('completed');
  expect(box.calls()[1].prompt).toContain('new.bin:2 holds what looks like a credential');
});

test("a submodule is fetched with its remote's login, which is in no file of the run", async (context) => {
  const { expect } = context;
  const sh =
    'cat lib/src/add.js && grep -r -l --include=config --include=gitconfig -F -f $SCRIPT_DIR/login .. > $SCRIPT_DIR/found; true';
  const { box, hub } = await hosted(context, { script: { ...HAPPY, implement: { write: SOLUTION, sh } } });
  box.git('remote', 'set-url', 'origin', withLogin(`x-access-token:${hub.token}`, `${hub.url}/${hub.name}.git`));
  box.git('update-index', '--add', '--cacheinfo', `160000,${box.git('rev-parse', 'HEAD')},lib`);
  box.commit({ '.gitmodules': '[submodule "lib"]\n\tpath = lib\n\turl = ../calc.git\n' });
  box.git('push', '-q', hub.repository.dir, 'main');
  box.write({ '../login': hub.token });
  expect((await box.start()).status).toBe('completed');
  expect(box.read('../found')).toBe('');
});
