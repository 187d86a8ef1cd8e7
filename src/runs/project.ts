import { existsSync, realpathSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { Git } from '../adapters/git/git.js';
import type { Project } from '../domain/run/request.js';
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

/** The top of the git checkout that holds `path`. */
export async function findProjectDir(path: string, env: Environment): Promise<string> {
  const dir = existingDir(path);
  const { ok, stdout, stderr } = await new Git(dir, env).attempt(['rev-parse', '--show-toplevel']);
  if (ok) return realpathSync(stdout);
  if (stderr.includes('dubious ownership')) throw new UserError({ cause: `git refuses ${dir}:`, fix: stderr });
  throw new UserError({
    cause: `${dir} is not in a git repository.`,
    fix: 'Run `git init` there, or name the project with -p <path>.',
  });
}

export function projectAt(dir: string, home: Home): Project {
  const hash = digest(`${home.host}\0${dir}`, 6);
  return { dir, id: `${slug(basename(dir)) || 'project'}-${hash}` };
}
