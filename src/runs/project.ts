import { existsSync, realpathSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { Git } from '../adapters/git/git.js';
import type { Project, RunRequest } from '../domain/run/request.js';
import { type Folders, foldersOf } from '../domain/run/settings.js';
import { upFrom } from '../domain/text/folders.js';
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
  folders: Folders;
}

export async function findPlace(path: string, env: Environment): Promise<Place> {
  const given = existingDir(path);
  const { ok, stdout, stderr } = await new Git(given, env).attempt(['rev-parse', '--show-toplevel']);
  if (stderr.includes('dubious ownership')) throw new UserError({ cause: `git refuses ${given}:`, fix: stderr });
  if (!ok) {
    throw new UserError({
      cause: `${given} is not in a git repository.`,
      fix: 'Run `git init` there, or name the project with -p <path>.',
    });
  }
  const top = realpathSync.native(stdout);
  const work = relative(top, realpathSync.native(given));
  const nearest = (...names: string[]) =>
    upFrom(work).find((folder) => names.some((name) => existsSync(join(top, folder, '.autoresearch', name)))) ?? '';
  const folders = { work, project: nearest(''), config: nearest('config.yaml', 'config.yml') };
  return { top, dir: join(top, folders.project), folders };
}

export async function findProjectDir(path: string, env: Environment): Promise<string> {
  return (await findPlace(path, env)).dir;
}

/** A folder of the user's checkout, given from its top. */
export function userDirOf({ project, settings }: Pick<RunRequest, 'project' | 'settings'>, folder = ''): string {
  return resolve(project.dir, relative(`/${foldersOf(settings).project}`, `/${folder}`));
}

export function projectAt(dir: string, home: Home): Project {
  const hash = digest(`${home.host}\0${dir}`, 6);
  return { dir, id: `${slug(basename(dir)) || 'project'}-${hash}` };
}
