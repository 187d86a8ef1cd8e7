import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Git } from '../../../src/adapters/git/git.js';
import { snapshotWorktree } from '../../../src/adapters/git/snapshot.js';
import { sandbox } from '../../support/sandbox.js';

test('a nested repository is committed as files, unless .gitmodules names exactly its path', async () => {
  const box = sandbox({ issue: null });
  const work = join(box.folder, 'work');
  box.git('worktree', 'add', '--quiet', '--detach', work);
  box.write({ '../work/.gitmodules': '[submodule "a"]\n\tpath = library\n[submodule "b"]\n\tpath=vendor\n' });
  for (const name of ['lib', 'library', 'vendor']) {
    box.write({ [`../work/${name}/a.js`]: '' });
    const git = (...args) => box.git('-C', join(work, name), ...args);
    git('init', '--quiet');
    git('add', '.');
    git('-c', 'user.name=Tester', '-c', 'user.email=tester@example.com', 'commit', '--quiet', '-m', 'Start');
  }
  const { changed } = await snapshotWorktree(new Git(work, box.env), 'main', () => false);
  expect(changed).toEqual(['.gitmodules', 'lib/a.js', 'library', 'vendor']);
});
