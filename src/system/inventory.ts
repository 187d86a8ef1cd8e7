// Tells whether anything in a large tree has changed, without reading a file.
import { lstatSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { namesIn } from './files.js';

/** A stamp for each path, which changes when the file does. */
export type Inventory = [path: string, stamp: string][];

const ENTRIES_PER_BREATH = 2000;

/** A file's status time also changes when it is moved, as a root is, or when another checkout links to it, as pnpm's do. */
function stampOf(stats: Stats, isRoot: boolean): string {
  if (stats.isDirectory()) return String(stats.mode);
  return `${stats.mode} ${stats.size} ${stats.mtimeMs} ${isRoot || stats.nlink > 1 ? '' : stats.ctimeMs}`;
}

/** Links are not followed. `visit` says whether to look into a folder. */
async function walk(dir: string, roots: string[], visit: (path: string, stamp: string) => boolean): Promise<void> {
  const paths = [...roots];
  for (const [index, path] of paths.entries()) {
    if (index % ENTRIES_PER_BREATH === 0) await breathe();
    const stats = lstatSync(`${dir}/${path}`, { throwIfNoEntry: false });
    if (!stats || !visit(path, stampOf(stats, index < roots.length)) || !stats.isDirectory()) continue;
    for (const name of namesIn(join(dir, path))) paths.push(`${path}/${name}`);
  }
}

/** Of the `roots` in `dir`, and all under them. */
export async function takeInventory(dir: string, roots: string[]): Promise<Inventory> {
  const inventory: Inventory = [];
  await walk(dir, roots, (path, stamp) => inventory.push([path, stamp]) > 0);
  return inventory;
}

/** What has been added since, or null if anything has been altered or removed. */
export async function additionsTo(dir: string, roots: string[], inventory: Inventory): Promise<string[] | null> {
  const unseen = new Map(inventory);
  const added: string[] = [];
  await walk(dir, roots, (path, stamp) => {
    if (!unseen.has(path)) added.push(join(dir, path));
    return unseen.get(path) === stamp && unseen.delete(path);
  });
  return unseen.size === 0 ? added : null;
}
