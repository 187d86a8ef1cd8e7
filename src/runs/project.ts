import { existsSync, realpathSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { Git } from '../adapters/git/git.js';
import type { Project, RunRequest, Source } from '../domain/run/request.js';
import { type Folders, foldersOf } from '../domain/run/settings.js';
import { isWithin, upFrom } from '../domain/text/folders.js';
import { UserError } from '../domain/text/problems.js';
import { slug } from '../domain/text/text.js';
import { digest } from '../system/digest.js';
import type { Environment } from '../system/environment.js';
import type { Home } from '../system/home.js';

export function existingDir(path: string): string {
  const dir = resolve(path);
  if (existsSync(dir)) return dir;
  throw new UserError({ cause: `${dir} does not exist.`, fix: 'Check the path given to -p.' });
}

/** Where a path stands in its repository. */
export interface Place {
  top: string;
  /** The nearest folder with a `.autoresearch`, or else the top. */
  dir: string;
  /** The same folder in the repository's main worktree, so that all its worktrees have the same run ids. */
  anchor: string;
  folders: Folders;
}

export async function findPlace(path: string, env: Environment): Promise<Place> {
  const given = existingDir(path);
  const { ok, stdout, stderr } = await new Git(given, env).attempt([
    'rev-parse',
    '--git-dir',
    '--git-common-dir',
    '--show-toplevel',
  ]);
  if (stderr.includes('dubious ownership')) throw new UserError({ cause: `git refuses ${given}:`, fix: stderr });
  if (!ok) {
    throw new UserError({
      cause: `${given} is not in a git repository.`,
      fix: 'Run `git init` there, or name the project with -p <path>.',
    });
  }
  const [own = '', common = '', top = ''] = stdout.split('\n').map((path) => realpathSync.native(resolve(given, path)));
  const main = own === common ? top : common.replace(/\/\.git$/, '');
  const work = relative(top, realpathSync.native(given));
  const nearest = (...names: string[]) =>
    upFrom(work).find((folder) => names.some((name) => existsSync(join(top, folder, '.autoresearch', name)))) ?? '';
  const folders = { work, project: nearest(''), config: nearest('config.yaml', 'config.yml') };
  return { top, dir: join(top, folders.project), anchor: join(main, folders.project), folders };
}

/** A folder of the user's checkout, given from its top. */
export function userDirOf({ project, settings }: Pick<RunRequest, 'project' | 'settings'>, folder = ''): string {
  return resolve(project.dir, relative(`/${foldersOf(settings).project}`, `/${folder}`));
}

/** A source as it is for a project that has moved, or in another worktree. */
export function sourceAt(source: Source, from: string, to: string): Source {
  const { dir } = source.options;
  return dir && isWithin(from, dir)
    ? { ...source, options: { ...source.options, dir: join(to, relative(from, dir)) } }
    : source;
}

export function projectAt(dir: string, home: Home, anchor = dir): Project {
  const hash = digest(`${home.host}\0${anchor}`, 6);
  return { dir, id: `${slug(basename(anchor)) || 'project'}-${hash}` };
}
