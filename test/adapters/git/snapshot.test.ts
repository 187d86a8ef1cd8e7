import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Checkout } from '../../../src/adapters/git/checkout.js';
import { Git } from '../../../src/adapters/git/git.js';
import { readLender } from '../../../src/adapters/git/lender.js';
import { snapshot } from '../../../src/adapters/git/snapshot.js';
import { user } from '../../workflows/repositories/user.js';

const FILES = { 'a.js': 'one\n', 'run.sh': 'echo\n', 'lib/b.js': 'two\n', '.gitignore': '.env*\n*.gen\n' };
const CRLF = `printf 'x\\r\\n' > old.txt; git add old.txt; git commit -qm crlf; echo '*.txt text' > .gitattributes
  git add .gitattributes; git commit -qm attributes`;
const IGNORED = 'echo 1 > kept.gen; git add -f kept.gen; git commit -qm ignored';
const COMMIT = 'git init -q; git add .; git commit -qm x';

/** What ships after the user has run `before` and an agent `act`, as lines such as "A 100644 path". */
async function taken(before, act) {
  const box = user({ files: FILES, issue: null });
  box.sh(before || ':');
  box.write({ '../excludes': 'node_modules\n' });
  const [source, from] = [new Git(box.dir, box.env), box.git('rev-parse', 'HEAD')];
  const [dir, stateDir, excludesFile, storesDir] = ['work', 'state', 'excludes', 'stores'].map((name) =>
    join(box.folder, name),
  );
  const identity = { name: 'Tester', email: 'tester@example.com' };
  const checkout = new Checkout({
    dir,
    stateDir,
    excludesFile,
    storesDir,
    source,
    identity,
    lender: await readLender(source),
  });
  await checkout.reset(from, { branch: 'work' });
  await checkout.handOver();
  box.sh(act, dir);
  const take = () => snapshot(checkout, from, { isNoise: () => false, isUndone: () => false });
  const { tree, leftOut } = await take();
  expect((await take()).tree).toBe(tree);
  const lines = box
    .git('diff-tree', '-r', from, tree)
    .replace(/^:\d+ (\d+) \w+ \w+ (\w)\t/gm, '$2 $1 ')
    .split('\n');
  return [...lines.filter(Boolean), ...leftOut.map(({ path }) => `left out ${path}`)];
}

test.each([
  ['a forced file', '', 'echo A= > .env.example; echo A=1 > .env; git add -f .env.example', ['A 100644 .env.example']],
  ['a forced file that is committed', '', 'echo > x.gen; git add -f x.gen; git commit -qm x', ['A 100644 x.gen']],
  ['a forced file that is only announced', '', 'echo 1 > x.gen; git add -fN x.gen', ['A 100644 x.gen']],
  ["no file in the agent's own exclude list", '', 'echo 1 > notes; echo notes >> .git/info/exclude', []],
  ['no forced file that is gone again', '', 'echo > x.gen; git add -f x.gen; rm x.gen', []],
  ['an edit of the same size, in the second of the checkout', '', 'echo uno > a.js', ['M 100644 a.js']],
  ['+x under core.fileMode=false', 'git config core.fileMode false', 'chmod +x run.sh', ['M 100755 run.sh']],
  [
    '+x in the index alone',
    '',
    'git update-index --chmod=+x run.sh; echo > new; git add --chmod=+x new',
    ['A 100755 new', 'M 100755 run.sh'],
  ],
  ['+x after the file was staged', '', 'echo > new; git add new; chmod +x new', ['A 100755 new']],
  [
    'a rename by case',
    'git config core.ignoreCase true',
    'git mv a.js A.js; mv lib Lib',
    ['A 100644 A.js', 'A 100644 Lib/b.js', 'D 000000 a.js', 'D 000000 lib/b.js'],
  ],
  [
    'a link under core.symlinks=false',
    'git config core.symlinks false',
    'rm a.js; ln -s run.sh a.js',
    ['T 120000 a.js'],
  ],
  [
    'a file in place of a folder, and the reverse',
    '',
    'rm -r lib a.js; echo > lib; mkdir a.js; echo > a.js/c',
    ['D 000000 a.js', 'A 100644 a.js/c', 'A 100644 lib', 'D 000000 lib/b.js'],
  ],
  [
    'an edit of the same size under core.ignoreStat',
    'git config core.ignoreStat true',
    'echo two > a.js',
    ['M 100644 a.js'],
  ],
  [
    'an edit that the index is told to overlook',
    '',
    'git update-index --assume-unchanged a.js; echo x > a.js',
    ['M 100644 a.js'],
  ],
  [
    'mixed line ends under core.safecrlf',
    'git config core.safecrlf true; git config core.autocrlf true',
    "printf 'a\\r\\nb\\n' > c",
    ['A 100644 c'],
  ],
  ['a name that is not UTF-8', '', `echo > "$(printf 'caf\\351')"`, ['A 100644 "caf\\351"']],
  ['a name that looks like a pattern', '', "echo > ':(top)*'", ['A 100644 :(top)*']],
  ['a file that is no longer to be tracked', IGNORED, 'git rm -q --cached kept.gen', ['D 000000 kept.gen']],
  [
    'everything after git init',
    IGNORED,
    `echo x > a.js; mkdir node_modules; echo > node_modules/a; rm -rf .git; ${COMMIT}`,
    ['M 100644 a.js'],
  ],
  ['everything with a damaged index', '', 'echo x > a.js; echo junk > .git/index', ['M 100644 a.js']],
  [
    'everything in the midst of a rebase',
    '',
    'echo x > a.js; git commit -qam x; git rebase -qx false main || touch .git/index.lock',
    ['M 100644 a.js'],
  ],
  ['no deletion for a sparse checkout', '', 'git sparse-checkout set other; echo x > a.js', ['M 100644 a.js']],
  ['no stale CRLF', CRLF, 'touch old.txt; git add -A', []],
  ['a real edit to stale CRLF', CRLF, "printf 'y\\r\\n' > old.txt", ['M 100644 old.txt']],
  [
    'a renormalisation under new attributes',
    CRLF,
    "echo '*.md text' >> .gitattributes; git add --renormalize .",
    ['M 100644 .gitattributes', 'M 100644 old.txt'],
  ],
  [
    'nothing that a filter alone would change',
    "git config filter.up.clean 'tr a-z A-Z'; echo 'a.js filter=up' > .git/info/attributes",
    'touch a.js; git add -A',
    [],
  ],
  [
    'all but what a filter refuses',
    "git config filter.no.clean false; git config filter.no.required true; echo '*.bad filter=no' > .git/info/attributes",
    'echo 1 | tee a.bad b c.bad d',
    ['A 100644 b', 'A 100644 d', 'left out a.bad', 'left out c.bad'],
  ],
  ['all but a pipe', '', 'rm a.js; mkfifo a.js; echo > b', ['A 100644 b', 'left out a.js']],
  [
    'a nested repository as files, unless .gitmodules names exactly its path',
    '',
    `git config -f .gitmodules submodule.a.path library; for name in libr library; do mkdir $name; (cd $name; echo > c; ${COMMIT}); done`,
    ['A 100644 .gitmodules', 'A 100644 libr/c', 'A 160000 library'],
  ],
])('a snapshot takes %s', async (_, before, act, expected) => {
  expect(await taken(before, act)).toEqual(expected);
});
