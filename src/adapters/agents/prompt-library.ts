import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Library } from '../../domain/prompts/frame.js';
import type { AgentSettings } from '../../domain/run/settings.js';
import { packagePath } from '../../system/package-path.js';
import { readTextFile } from '../../system/text-file.js';
import { adapterOf } from './registry.js';

function firstOf(...paths: string[]): string {
  const path = paths.find((candidate) => existsSync(candidate));
  return path ? readTextFile(path).text : '';
}

/** The shipped prompts, each replaced by the project's own under `.autoresearch/` where it has one. */
export function loadLibrary(projectDir: string, agents: AgentSettings[], language: string | undefined): Library {
  const own = (path: string) => join(projectDir, '.autoresearch', path);
  const both = (path: string) => [own(path), packagePath(path)];
  const roles = readdirSync(packagePath('agents/roles')).map((file) => [
    basename(file, '.md'),
    firstOf(...both(`agents/roles/${file}`)),
  ]);
  const notes = agents.map(({ name, kind }) => [
    name,
    firstOf(...[name, kind, adapterOf(kind).notesOf ?? kind].flatMap((whose) => both(`agents/${whose}.md`))),
  ]);
  const program = firstOf(own('program.md'), ...(language ? both(`agents/program/${language}.md`) : []));
  return { roles: Object.fromEntries(roles), notes: Object.fromEntries(notes), program };
}
