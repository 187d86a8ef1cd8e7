// What no change may hold, whatever the gates say.
import { posix } from 'node:path';
import prettyBytes from 'pretty-bytes';
import { type FileChange, LINK, readBlobs, sizesOf } from '../../adapters/git/diffs.js';
import type { Git } from '../../adapters/git/git.js';
import { bullets, clip } from '../../domain/text/text.js';

/** GitHub refuses a push with a larger file, and so does GitLab's free plan. */
const LARGEST_FILE = 100_000_000;
const LONGEST_LIST = 2000;

function objection(what: string, lines: string[], advice: string): string[] {
  return lines.length > 0 ? [`${what}\n${clip(bullets(lines), LONGEST_LIST)}\n${advice}`] : [];
}

export async function largeFiles(git: Git, changed: FileChange[]): Promise<string[]> {
  const sizes = await sizesOf(
    git,
    changed.flatMap(({ after }) => after?.id ?? []),
  );
  const large = changed.flatMap(({ path, after }) => {
    const size = sizes.get(after?.id) ?? 0;
    return size > LARGEST_FILE ? `${path} (${prettyBytes(size)})` : [];
  });
  return objection(
    'A file is too large for a forge to take',
    large,
    `Remove it, or keep it under ${prettyBytes(LARGEST_FILE)}.`,
  );
}

export async function strayLinks(git: Git, commit: string, changed: FileChange[]): Promise<string[]> {
  const links = changed.filter(({ after }) => after?.mode === LINK);
  const targets = await readBlobs(
    git,
    links.flatMap(({ after }) => after?.id ?? []),
  );
  const stray: string[] = [];
  for (const { path, after } of links) {
    const target = targets.get(after?.id) ?? '';
    const leaves = posix.isAbsolute(target) || /^\.(\.|git)(\/|$)/i.test(posix.join(posix.dirname(path), target));
    // It may also leave by way of another link.
    const followed =
      leaves ||
      (await git.run(['cat-file', '--batch-check', '--follow-symlinks'], { input: `${commit}:${path}\n` })).startsWith(
        'symlink ',
      );
    if (followed) stray.push(`${path} -> ${target}`);
  }
  return objection(
    'A new link leaves the tree',
    stray,
    'Remove it, or point it at a file of the project with a relative path.',
  );
}

export async function conflictMarkers(git: Git, commit: string, conflicts: string[]): Promise<string[]> {
  if (conflicts.length === 0) return [];
  const markers = await git.ask(['--literal-pathspecs', 'grep', '-nE', '^(<{7}|>{7}) ', commit, '--', ...conflicts]);
  return markers ? [`Conflict markers are left\n${clip(markers.replaceAll(`${commit}:`, ''), LONGEST_LIST)}`] : [];
}
