import { test as base, expect } from 'vitest';
import { BRANCH, DONE, SOLVED, user } from './user.js';

const test = base.concurrent;
const FILE = 'git -c protocol.file.allow=always';
const gates = { test: 'test -e vendor/lib/lib.txt -a -e vendor/lib/inner/inner.txt' };

/** A project with a submodule that has one of its own, and whose remote has a newer commit. */
function withSubmodule(options) {
  const box = user({ config: { gates }, ...options });
  box.library('inner', { 'inner.txt': '1' });
  const lib = box.library('lib', { 'lib.txt': '1' });
  box.sh(`${FILE} submodule add -q ../inner inner; git commit -qm inner`, lib);
  box.sh(
    `${FILE} submodule add -q ../lib vendor/lib; ${FILE} submodule update -q --init --recursive; git commit -qm lib`,
  );
  box.sh('echo 2 > lib.txt; git commit -qam newer', lib);
  return box;
}

test("submodules are there for agents and gates, from the user's own copies", async () => {
  const box = withSubmodule({
    sh: `${gates.test} && git submodule update --init --recursive && git -C vendor/lib log`,
  });
  box.sh('rm -rf ../lib ../inner');
  expect(await box.start()).toMatchObject(DONE);
  expect(box.shipped()).toEqual(SOLVED);
});

test('they are fetched where the user has none, and leave no trace in the repository', async () => {
  const box = withSubmodule();
  box.reclone('');
  const before = box.sh('cat .git/config; ls .git vendor/lib');
  expect(await box.start()).toMatchObject(DONE);
  expect(box.sh('cat .git/config; ls .git vendor/lib')).toBe(before);
});

test('one that cannot be fetched stops the run before any call, unless the user does without it', async () => {
  const box = withSubmodule({ config: {} });
  box.reclone('');
  box.sh('rm -rf ../lib');
  expect(await box.start()).toMatchObject({
    agentCalls: 0,
    reason: expect.stringContaining('The submodule vendor/lib cannot be fetched'),
  });
  box.git('config', 'submodule.vendor/lib.update', 'none');
  expect(await box.start('--again')).toMatchObject(DONE);
});

test.for([
  [
    'checked out',
    `${FILE} -C vendor/lib fetch -q --no-recurse-submodules && git -C vendor/lib checkout -q origin/main`,
  ],
  ['only staged', 'git update-index --cacheinfo 160000,$(git -C $SCRIPT_DIR/lib rev-parse HEAD),vendor/lib'],
])('a move to a published commit ships and is judged, if it is %s', async ([, sh]) => {
  const box = withSubmodule({
    sh,
    config: { gates: { test: 'test ! -e src/sub.js || grep -q 2 vendor/lib/lib.txt' } },
  });
  expect(await box.start()).toMatchObject(DONE);
  expect(box.git('rev-parse', `${BRANCH}:vendor/lib`)).toBe(box.git('-C', '../lib', 'rev-parse', 'HEAD'));
});

test.for([
  [
    'a commit that no remote has',
    'cd vendor/lib; echo 3 > lib.txt; git commit -qam mine; ! git push -q origin HEAD:refs/heads/x',
    'vendor/lib: no branch or tag of its remote has',
  ],
  [
    'a new one that is a folder on this machine',
    `${FILE} submodule add -q $SCRIPT_DIR/inner more`,
    'more: its remote cannot be fetched',
  ],
])('a change that points at %s never completes, and the agent is told why', async ([, sh, why]) => {
  const box = withSubmodule({ sh });
  expect(await box.start('3')).toMatchObject({ status: 'blocked' });
  expect(box.calls()[1].prompt).toContain(why);
  expect(box.calls()[1].prompt).not.toContain('The gates rewrite');
  expect(box.git('-C', '../lib', 'branch')).toBe('* main');
});

test('a gate that moves one has tested another tree', async () => {
  const moves = 'test ! -e src/sub.js || git -C vendor/lib checkout -q HEAD^';
  const box = withSubmodule({ config: { gates: { test: moves } } });
  expect(await box.start('3')).toMatchObject({ status: 'blocked' });
  expect(box.calls()[1].prompt).toContain('The gates rewrite tracked files\n- vendor/lib');
});

test.for(['lib.txt', 'new.txt', 'inner/inner.txt'])('an edit to %s inside one goes to the fixer', async (path) => {
  const box = withSubmodule({ sh: `echo 3 > vendor/lib/${path}; head -c 9 /dev/zero > vendor/lib/built.o` });
  expect(await box.start()).toMatchObject({ status: 'completed', agentCalls: 3 });
  expect(box.calls()[1].prompt).toContain(`vendor/lib/${path}: it is in the submodule vendor/lib`);
  expect(box.calls()[1].prompt).not.toContain('built.o');
});
