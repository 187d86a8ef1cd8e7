import { join } from 'node:path';
import { removeAll } from '../../system/remove.js';
import { commitTree, type Identity } from './commits.js';
import { asInput, asText, BYTES } from './edits.js';
import { entriesOf, Git } from './git.js';
import { readLender } from './lender.js';
import { writeRepository } from './own-repository.js';

/** How many files of a conflict a run keeps track of. */
export const MOST_CONFLICTS = 200;

export interface Merged {
  commit: string;
  /** These files are committed with their conflict markers. */
  conflicts: string[];
}

/** git on the repository's objects, with none of the user's settings: a merge strategy or driver could drop work. */
async function bareOfSettings(repository: Git, dir: string): Promise<Git> {
  const { objects, objectFormat } = await readLender(repository);
  await removeAll(dir);
  writeRepository(join(dir, '.git'), { objectFormat }, [['core.ignoreCase', 'false']]);
  const env = {
    PATH: repository.env.PATH ?? '',
    HOME: join(dir, '.git'),
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_ATTR_NOSYSTEM: '1',
  };
  const place = { GIT_DIR: join(dir, '.git'), GIT_WORK_TREE: dir, GIT_OBJECT_DIRECTORY: objects };
  return new Git(dir, env, [], place);
}

/**
 * Merges `other` into `from`. Given `since`, only what `from` has changed since that commit is put onto `other`, as in a
 * rebase. Only the files that the merge changes are written, into `scratchDir`.
 */
export async function mergeCommits(
  repository: Git,
  merge: { from: string; other: string; since?: string; by: Identity; at: number; scratchDir: string },
): Promise<Merged> {
  const { from, other, since, by, at, scratchDir } = merge;
  const found = since ?? (await repository.ask(['merge-base', '--all', from, other])) ?? '';
  const bases = found.split('\n').filter(Boolean);
  if (bases.includes(other)) return { commit: from, conflicts: [] };
  if (bases.includes(from)) return { commit: other, conflicts: [] };
  // Reading the differences has a partial clone fetch their files.
  const pairs = [
    [from, other],
    ...bases.flatMap((base) => [
      [base, from],
      [base, other],
    ]),
  ];
  await repository.runAll(...pairs.map((pair) => ['diff-tree', '-r', '--shortstat', ...pair]));
  const git = await bareOfSettings(repository, scratchDir);
  try {
    const unrelated = bases.length > 0 ? [] : [await git.run(['mktree'])];
    const listAttributes = ['ls-files', '-z', '*.gitattributes'];
    const attributes = await git.runAllWith(BYTES, [
      ['update-ref', '--no-deref', 'HEAD', from],
      ['read-tree', from],
      listAttributes,
    ]);
    await git.run(['checkout-index', '--index', '-z', '--stdin'], { ...BYTES, input: attributes });
    const { ok, stderr } = await git.attempt(['merge-recursive', ...bases, ...unrelated, '--', 'HEAD', other]);
    const conflicts = entriesOf(await git.run(['diff-files', '--name-only', '-z', '--diff-filter=U'], BYTES));
    if (!ok && conflicts.length === 0) throw new Error(`git could not merge ${other}: ${stderr}`);
    await git.run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], asInput(conflicts));
    const [tree, message] = [await git.run(['write-tree']), `chore: merge ${other.slice(0, 12)}`];
    const commit = await commitTree(repository, { tree, parents: [from, other], message, by, at });
    return { commit, conflicts: conflicts.map(asText) };
  } finally {
    await removeAll(scratchDir);
  }
}
