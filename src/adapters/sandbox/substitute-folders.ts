// Shows a job only some of what a shared folder holds. The rest is not touched: the job gets a substitute folder.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../system/environment.js';
import { orElse } from '../../system/or-else.js';
import type { JobSpec } from '../jobs/job.js';
import { holds, realPath } from './rules.js';

export interface Entry {
  name: string;
  /** A mount is just like the real thing, but cannot be removed or replaced. `own link` is a link already. */
  as: 'mount' | 'link' | 'own link';
}

/** A folder that jobs share with the user, and what a job is shown of it. */
export interface SharedFolder {
  /** A real path. */
  folder: string;
  /** The most wanted first. */
  shown: Entry[];
  /** The names of the others. */
  hidden: string[];
}

/** bubblewrap's time grows with the square of their number. */
const MOST_MOUNTS = 200;
const IN_MEMORY = '/dev/shm';
const FOLDER_VARIABLE = /^(HOME|XDG_(CACHE|CONFIG|DATA|STATE)_HOME)$/;

const nested = (program: string, mounts: string[], cwd: string) => [
  ...[program, '--unshare-user', '--dev-bind', '/', '/'],
  ...[...mounts, '--chdir', cwd, '--'],
];

const nests = new Map<string, boolean>();

/** The job's bubblewrap, if it has one in which another can start. Mounts made there keep all the sandbox's rules. */
export async function mounterOf({ wrapper, env }: JobSpec): Promise<string | null> {
  const [program, ...args] = wrapper?.staysAsParent ? wrapper.argv : [];
  if (!program) return null;
  if (!nests.has(program)) {
    const argv = [...args, ...nested(program, [], '/'), '/bin/sh', '-c', ':'];
    const trial = spawn(program, argv, { env, stdio: ['ignore', 'ignore', 'ignore', 'pipe'] });
    const [code] = await once(trial, 'exit');
    nests.set(program, code === 0);
  }
  return nests.get(program) ? program : null;
}

function made(dir: string): string {
  mkdirSync(dir, { recursive: true });
  return dir;
}

/** Null for a link that has just been removed. */
const targetOf = (link: string) => orElse(null, () => readlinkSync(link));

/**
 * What goes before a command, to mount a substitute over each folder, outermost first. Substitutes are made in `scratch`.
 * Links lead to the real folder by way of `mirrors`, which must be where no clean-up of a job's would reach.
 */
export function byMounts(
  program: string,
  sharedFolders: SharedFolder[],
  cwd: string,
  scratch: string,
  mirrors: string,
): string[] {
  const mirrorOf = (index: number) => made(join(mirrors, String(index)));
  const substitutes = sharedFolders.flatMap(({ folder, shown }, index) => {
    const mounted = new Set(shown.filter(({ as }) => as === 'mount').slice(0, MOST_MOUNTS));
    const [substitute, mirror] = [made(join(scratch, String(index))), mirrorOf(index)];
    const isInMemory = folder === IN_MEMORY;
    const show = (entry: Entry) => {
      const path = join(folder, entry.name);
      if (mounted.has(entry)) return ['--dev-bind-try', path, path];
      const target = entry.as === 'own link' ? targetOf(path) : join(mirror, entry.name);
      if (target && isInMemory) return ['--symlink', target, path];
      // There may be more links than bubblewrap takes arguments.
      if (target) symlinkSync(target, join(substitute, entry.name));
      return [];
    };
    return [...(isInMemory ? ['--tmpfs'] : ['--bind', substitute]), folder, ...shown.flatMap(show)];
  });
  const mirrored = sharedFolders.flatMap(({ folder }, index) => ['--dev-bind', folder, mirrorOf(index)]);
  return nested(program, [...substitutes, ...mirrored], cwd);
}

/** Without mounts: the variables that lead to the user's folders, each pointed at a substitute that is full of links. */
export function byVariables(sharedFolders: SharedFolder[], env: Environment, scratch: string): Environment {
  const substituteOf = (path: string) => {
    const found = sharedFolders.find(({ folder }) => folder === path);
    if (!found || !sharedFolders.some(({ folder, hidden }) => holds(path, folder) && hidden.length > 0)) return path;
    const substitute = join(scratch, String(sharedFolders.indexOf(found)));
    if (mkdirSync(substitute, { recursive: true }))
      for (const { name } of found.shown) symlinkSync(substituteOf(join(path, name)), join(substitute, name));
    return substitute;
  };
  const folders = Object.entries(env).filter(([name, value]) => FOLDER_VARIABLE.test(name) && value.startsWith('/'));
  return Object.fromEntries(
    folders.flatMap(([name, value]) => {
      const substitute = substituteOf(realPath(value));
      return substitute === realPath(value) ? [] : [[name, substitute]];
    }),
  );
}
