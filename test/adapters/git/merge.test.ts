import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Git } from '../../../src/adapters/git/git.js';
import { mergeCommits } from '../../../src/adapters/git/merge.js';
import { pathWith } from '../../support/tools.js';
import { user } from '../../workflows/repositories/user.js';

const LINES = '1\n2\n3\n4\n5\n6\n7\n';
const HOSTILE = `git config pull.twohead ours; git config merge.default ours; git config merge.ours.driver true
  git config merge.renames false; git config branch.main.mergeOptions -Xours; git config merge.conflictStyle diff3`;

async function merged(env, ours, theirs, clone = '') {
  const files = { a: LINES, b: LINES.repeat(2), log: 'first\n', '.gitattributes': 'a merge=ours\nlog merge=union\n' };
  const box = user({ files, env });
  box.sh(
    `git checkout -qb theirs; ${theirs}; git commit -qam theirs; git checkout -q main; ${ours}; git commit -qam ours`,
  );
  const [from, other] = box.git('rev-parse', 'main', 'theirs').split('\n');
  if (clone) box.reclone(clone);
  box.sh(HOSTILE);
  const merge = {
    from,
    other,
    by: { name: 'a', email: 'a@example.com' },
    at: 1000,
    scratchDir: join(box.folder, 'merge'),
  };
  const { commit, conflicts } = await mergeCommits(new Git(box.dir, box.env), merge);
  return {
    conflicts,
    read: (path) => box.delivered(path, commit),
    names: box.git('ls-tree', '--name-only', commit).split('\n'),
  };
}

test.each([
  ["the system's git", {}, ''],
  ['the newest git at hand', { PATH: pathWith('git') }, ''],
  ['a partial clone', {}, '--filter=blob:none'],
])("a merge keeps both sides whatever the user's config says, with %s", async (_, env, clone) => {
  const edit = (file, from, to) => `sed 's/${from}/${to}/' ${file} > new; mv new ${file}`;
  const clean = await merged(
    env,
    `${edit('a', 1, 'ours')}; git mv b c; echo ours >> log`,
    `${edit('a', 7, 'theirs')}; ${edit('b', 4, 'x')}; echo theirs >> log`,
    clone,
  );
  expect(clean.conflicts).toEqual([]);
  expect(clean.read('a')).toMatch(/^ours\n[\s\S]*theirs$/);
  expect([clean.read('c').includes('x'), clean.read('log')]).toEqual([true, 'first\nours\ntheirs']);

  const clash = await merged(
    env,
    `${edit('a', 1, 'ours')}; git rm -q b`,
    `${edit('a', 1, 'theirs')}; echo >> b`,
    clone,
  );
  expect(clash.conflicts).toEqual(['a', 'b']);
  expect(clash.read('a')).toMatch(/^<{7} .*\nours\n={7}\ntheirs\n>{7} /);
  expect(clash.names).toEqual(['.gitattributes', 'a', 'b', 'log']);
});
