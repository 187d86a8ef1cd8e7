// A person's files as a commit, taken without a write to their repository.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { commitTree, type Identity } from './commits.js';
import type { Git } from './git.js';
import { copyIndex } from './index-time.js';

const pathInGit = async (git: Git, path: string) => resolve(git.dir, await git.run(['rev-parse', '--git-path', path]));

/** The same git, which reads the repository's objects and writes new ones to `objects`. */
export async function withOwnObjects(git: Git, objects: string): Promise<Git> {
  mkdirSync(join(objects, 'info'), { recursive: true });
  writeFileSync(join(objects, 'info/alternates'), `${await pathInGit(git, 'objects')}\n`);
  return git.with({ place: { GIT_OBJECT_DIRECTORY: objects } });
}

/** What `git add --all` would stage, as a commit on `head`; `head` itself if that is the same. `leftOut` are git's words on files that it could not add. */
export async function commitPresentTree(
  repository: Git,
  { head, by, scratchDir, excludesFile }: { head: string; by: Identity; scratchDir: string; excludesFile: string },
): Promise<{ commit: string; leftOut: string[] }> {
  const [theirs, index] = [await pathInGit(repository, 'index'), join(scratchDir, 'index')];
  if (existsSync(theirs)) copyIndex(theirs, index);
  const config = [`core.excludesFile=${excludesFile}`, 'core.splitIndex=false', 'core.safecrlf=false'];
  const git = repository.with({ config, place: { GIT_INDEX_FILE: index } });
  const { ok, stderr } = await git.attempt(['add', '--all', '--ignore-errors']);
  if (!ok && /^fatal: /m.test(stderr)) throw new Error(`git cannot read the files in ${git.dir}: ${stderr}`);
  const [tree, committed] = await Promise.all([git.run(['write-tree']), git.treeOf(head)]);
  rmSync(index, { force: true });
  const leftOut =
    stderr.match(/(?<=^error: )(?!unable to index).+|embedded git repository: .+|could not open .+/gm) ?? [];
  if (tree === committed) return { commit: head, leftOut };
  const commit = await commitTree(git, { tree, parents: [head], message: 'Uncommitted changes', by, at: Date.now() });
  return { commit, leftOut };
}
