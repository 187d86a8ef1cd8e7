import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Checkout } from '../../../src/adapters/git/checkout.js';
import { Git } from '../../../src/adapters/git/git.js';
import { readLender } from '../../../src/adapters/git/lender.js';
import { snapshot } from '../../../src/adapters/git/snapshot.js';
import { hiddenMatcher } from '../../../src/domain/experiment/holdout-files.js';
import { user } from '../../workflows/repositories/user.js';

const FILES = { 'a.js': 'one\n', 'data/dev.csv': 'open\n', 'data/留出.csv': 'unseen\n' };

async function veiled() {
  const box = user({ files: FILES, issue: null });
  box.write({ '../excludes': '' });
  const [source, from] = [new Git(box.dir, box.env), box.git('rev-parse', 'HEAD')];
  const [dir, stateDir, excludesFile, storesDir, storeDir] = ['work', 'state', 'excludes', 'stores', 'shown'].map(
    (name) => join(box.folder, name),
  );
  const veil = { hides: hiddenMatcher({ paths: ['data/留出.csv'], globs: ['*.test'] }), storeDir };
  const identity = { name: 'Tester', email: 'tester@example.com' };
  const plan = { dir, stateDir, excludesFile, storesDir, source, identity, veil, lender: await readLender(source) };
  await new Checkout(plan).reset(from, { branch: 'work' });
  await new Checkout(plan).handOver();
  async function taken() {
    const rules = { isNoise: () => false, isUndone: () => false };
    const { tree, intruding } = await snapshot(new Checkout(plan), from, rules);
    const changes = box.git('diff-tree', '-r', '--name-status', from, tree).replaceAll('\t', ' ');
    return [...changes.split('\n').filter(Boolean), ...intruding.map((path) => `refused ${path}`)];
  }
  return { box, plan, taken };
}

test.each([
  ['a folder that is removed', 'git rm -rq data; git commit -qm gone', ['D data/dev.csv']],
  ['a file in the place of that folder', 'rm -r data; echo > data', ['D data/dev.csv', 'refused data']],
  ['a folder in the place of the file', 'mkdir data/留出.csv; echo > data/留出.csv/x', ['refused data/留出.csv/x']],
  ['a new file that a glob hides', 'echo > x.test; echo two > a.js', ['M a.js', 'refused x.test']],
])('a hidden file outlasts %s', async (_, act, expected) => {
  const { box, plan, taken } = await veiled();
  box.sh(act, plan.dir);
  expect(await taken()).toEqual(expected);
});

test("it also outlasts the checkout's state, and a pruning of the user's repository", async () => {
  const { box, plan, taken } = await veiled();
  box.sh('echo two > a.js', plan.dir);
  rmSync(plan.stateDir, { recursive: true });
  box.git('gc', '-q', '--prune=now');
  expect(await taken()).toEqual(['M a.js']);
});

test('a later commit gives a whole repository, which shares what has not changed', async () => {
  const { box, plan } = await veiled();
  box.commit({ 'a.js': 'two\n' });
  await new Checkout(plan).reset(box.git('rev-parse', 'HEAD'), { branch: 'work' });
  expect(box.sh('git fsck --no-dangling; git status --short; git show HEAD:a.js HEAD:data/dev.csv', plan.dir)).toBe(
    'two\nopen',
  );
  expect(box.sh('git count-objects -v', plan.dir)).toContain('in-pack: 3');
});
