import { existsSync, lstatSync, readdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { folderOf, isWithin, upFrom } from '../domain/text/folders.js';

const look = (path: string) => lstatSync(path, { throwIfNoEntry: false });

/** Whether only real folders lead to `path` in `dir`. A job may have put a link to the user's own folder on the way. */
export function hasRealParents(dir: string, path: string): boolean {
  return upFrom(folderOf(path))
    .toReversed()
    .every((folder) => look(join(dir, folder))?.isDirectory());
}

/** Removes each link above, at or under `path` in `dir` through which a write would land outside `dir`. */
export function removeLinksOut(dir: string, path: string): void {
  const removeIfOut = (link: string) => {
    if (!existsSync(link) || !isWithin(realpathSync(dir), realpathSync(link))) unlinkSync(link);
  };
  for (const step of upFrom(path).toReversed().slice(1)) {
    if (look(join(dir, step))?.isSymbolicLink()) removeIfOut(join(dir, step));
    if (!existsSync(`${join(dir, step)}/`)) return;
  }
  const folders = [join(dir, path)];
  for (const folder of folders) {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.isSymbolicLink()) removeIfOut(join(folder, entry.name));
      else if (entry.isDirectory()) folders.push(join(folder, entry.name));
    }
  }
}
