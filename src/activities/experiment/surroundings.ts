// Anyone can leave a file in a temporary folder or the user's home. An evaluation is shown only what was there before the run.
import { existsSync, lstatSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { cachesOf, expand } from '../../adapters/sandbox/places.js';
import { holds, realPath, statOf } from '../../adapters/sandbox/rules.js';
import type { Entry, SharedFolder } from '../../adapters/sandbox/substitute-folders.js';
import { lanesOf, type RunFolder, runFolder } from '../../runs/folder.js';
import { endedAtMs } from '../../runs/kept-work.js';
import { namesIn, readRecord, remembered, writeAtomically } from '../../system/files.js';
import { sandboxOf } from '../run/confine.js';
import { workspaceOf } from '../run/context.js';
import { scratchOf } from '../run/scratch.js';
import type { ExperimentContext } from './context.js';

const TEMPORARY = ['/tmp', '$TMPDIR'];
const SHARED = [
  ...[...TEMPORARY, '/var/tmp', '/dev/shm', '~', '~/.local'],
  ...['CACHE', 'CONFIG', 'DATA', 'STATE'].map((kind) => `$XDG_${kind}_HOME`),
];

type Identity = Pick<Stats, 'ino' | 'birthtimeMs'>;

interface Surroundings {
  /** Outermost first. */
  folders: string[];
  /** What is shown of them. Null for a file that the owner's commands make anew. */
  known: [path: string, Identity | null][];
  /** The commands that have had their first run. */
  tried: string[];
  /** When agents may have been at work: from this time on, and in the runs that `-c` goes on from. */
  since: number;
  earlier: [from: number, to: number][];
}

const recordOf = ({ dir }: RunFolder) => join(dir, 'surroundings.json');

function entriesIn(folder: string): { name: string; path: string; stats: Stats }[] {
  return namesIn(folder).flatMap((name) => {
    const path = join(folder, name);
    try {
      return { name, path, stats: lstatSync(path) };
    } catch {
      return [];
    }
  });
}

/** `-c` takes over the last run's, so that what its agents left stays hidden, and adds what has changed since its end. */
function survey({ env, folder, request }: ExperimentContext): Surroundings {
  const all = [...new Set(expand(SHARED, env).map(realPath))];
  const folders = all.filter((path) => path !== '/' && statOf(path)?.isDirectory()).sort((a, b) => a.length - b.length);
  const lastKey = request.resume?.lab?.keys.at(-1);
  const lastRun = lastKey ? runFolder({ dir: folder.homeDir }, lastKey) : null;
  const last = lastRun && readRecord<Surroundings>(recordOf(lastRun));
  const [earlier, lastEnd] = [new Map(last?.known), last ? endedAtMs(lastRun) : 0];
  const known = folders.flatMap((each) =>
    entriesIn(each)
      .filter(({ path, stats }) => earlier.has(path) || stats.ctimeMs > lastEnd || !last?.folders.includes(each))
      .map(({ path, stats: { ino, birthtimeMs } }): Surroundings['known'][number] => [
        path,
        earlier.get(path) === null ? null : { ino, birthtimeMs },
      ]),
  );
  const spans: Surroundings['earlier'] = last ? [...last.earlier, [last.since, lastEnd]] : [];
  return { folders, known, tried: last?.tried ?? [], since: Date.now(), earlier: spans };
}

/** Noted once, after the first set-up and before any agent. */
export function surroundingsOf(context: ExperimentContext): Promise<Surroundings> {
  return remembered(recordOf(context.folder), async () => survey(context));
}

/** A command's first run is on the owner's own code. It sees the shared folders whole, to show what it writes there. */
export async function isFirstRun(context: ExperimentContext, commit: string, commands: string[]): Promise<boolean> {
  const { tried } = await surroundingsOf(context);
  if (commands.every((command) => tried.includes(command)) || commit !== workspaceOf(context).base) return false;
  return !lanesOf(context.folder).some(({ call }) => existsSync(call));
}

/** Inode numbers are used again at once. Where the system keeps no time of birth, Node gives that of the last change. */
function isReplaced(before: Identity, now: Stats, folder: Stats | null): boolean {
  return before.ino !== now.ino || (before.birthtimeMs !== now.birthtimeMs && folder?.birthtimeMs !== folder?.ctimeMs);
}

/** What a first run makes, later ones can make again. Only a file in the temporary folder lasts, as a log or a lock must. */
export async function learnFromFirstRun(context: ExperimentContext, commands: string[]): Promise<void> {
  const { folders, tried, earlier, ...before } = await surroundingsOf(context);
  const known = new Map(before.known);
  const temporary = expand(TEMPORARY, context.env).map(realPath);
  for (const folder of folders) {
    for (const { path, stats } of entriesIn(folder)) {
      const identity = known.get(path);
      if (identity ? !isReplaced(identity, stats, statOf(folder)) : !temporary.includes(folder)) continue;
      if (stats.isDirectory()) known.delete(path);
      else known.set(path, null);
    }
  }
  const learnt: Surroundings = {
    folders,
    known: [...known],
    tried: [...new Set([...tried, ...commands])],
    since: Date.now(),
    earlier,
  };
  writeAtomically(recordOf(context.folder), JSON.stringify(learnt));
}

/** Shown however new they are: the run's own folders, tools' caches, and what the owner has opened to jobs. */
function neededBy(context: ExperimentContext, folders: string[]): string[] {
  const { env, folder, repository } = context;
  const caches = [...cachesOf(env), ...expand(['$XDG_CACHE_HOME/go-build'], env)];
  const own = [folder.dir, repository.dir, scratchOf(context), ...sandboxOf(context).write];
  // A shared folder that is new itself is not listed on its own.
  const shared = expand(SHARED, env).map(realPath);
  return [...folders, ...[...own, ...caches].map(realPath).filter((path) => !shared.includes(path))];
}

export async function sharedFoldersOf(context: ExperimentContext): Promise<SharedFolder[]> {
  const surroundings = await surroundingsOf(context);
  const known = new Map(surroundings.known);
  const needed = neededBy(context, surroundings.folders);
  return surroundings.folders.map((folder) => {
    const entries = entriesIn(folder).map((entry) => {
      const isNeeded = needed.some((path) => holds(entry.path, path));
      const rank = isNeeded ? Number.MAX_VALUE : Math.max(entry.stats.atimeMs, entry.stats.mtimeMs);
      return { ...entry, rank, isShown: isNeeded || known.has(entry.path) };
    });
    const shown = entries.filter(({ isShown }) => isShown).sort((a, b) => b.rank - a.rank);
    return {
      folder,
      shown: shown.map(({ name, path, stats }): Entry => {
        if (stats.isSymbolicLink()) return { name, as: 'own link' };
        return { name, as: known.get(path) === null ? 'link' : 'mount' };
      }),
      hidden: entries.filter(({ isShown }) => !isShown).map(({ name }) => name),
    };
  });
}
