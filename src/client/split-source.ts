import { realpathSync } from 'node:fs';
import { basename, relative, resolve, sep } from 'node:path';
import { Git } from '../adapters/git/git.js';
import { detectSource, openSource } from '../adapters/platforms/index.js';
import type { Flags } from '../config/load.js';
import { UserError } from '../domain/text/problems.js';
import { fingerprint } from '../runs/start-prd.js';
import type { Environment } from '../system/environment.js';
import { readTextFile } from '../system/text-file.js';

export interface Prd {
  file: string;
  /** How issues refer to it, which shows nothing of this machine. */
  name: string;
  text: string;
}

export function readPrd(written: string, projectDir: string): Prd {
  const text = readTextFile(resolve(written)).text.trim();
  const file = realpathSync(written);
  if (!text)
    throw new UserError({ cause: `${file} is empty.`, fix: 'Write the PRD, or run `autoresearch prd "<idea>"`.' });
  return { file, text, name: file.startsWith(projectDir + sep) ? relative(projectDir, file) : basename(file) };
}

/** An issue is known by its title and by its PRD, which stays the same one when it is either edited or moved. */
export function keyOf({ name, text }: Prd, title: string): string {
  return [name, text, title.toLowerCase()].map(fingerprint).join('/');
}

/** Of all the issues that splits have created, those of this PRD. */
export function issuesOf(prd: Prd, created: Map<string, string>) {
  const [name, text] = keyOf(prd, '').split('/');
  const own = [...created].flatMap(([key, id]) => {
    const parts = key.split('/');
    return parts[0] === name || parts[1] === text ? [{ id, title: parts[2] }] : [];
  });
  return {
    ids: own.map(({ id }) => id),
    titled: (title: string) => own.find((issue) => issue.title === keyOf(prd, title).split('/')[2])?.id ?? null,
  };
}

/** The tracker that is to get the issues. Asking what it has shows, before anything is paid, that it can be reached. */
export async function openDestination(dir: string, flags: Flags, env: Environment) {
  const git = new Git(dir, env);
  const { source, env: more } = await detectSource({ git, issue: null, flags, env });
  const { tracker } = await openSource(source, { git, env: { ...env, ...more } });
  const { create, created, read } = tracker;
  if (!create || !created) {
    throw new UserError({ cause: `Issues cannot be created on ${source.kind}.`, fix: 'Add --issue-source=local.' });
  }
  const place = source.options.repository ?? source.options.dir ?? source.kind;
  return { place, create, created, read, before: await created(), env: { ...env, ...more } };
}

export type Destination = Awaited<ReturnType<typeof openDestination>>;
