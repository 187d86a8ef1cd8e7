import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { hasLocalIssue } from '../adapters/platforms/local/tracker.js';
import { type NewFiles, writeNewFiles } from '../config/new-files.js';
import { configJsonSchema } from '../config/schema.js';
import type { Environment } from '../system/environment.js';
import { packagePath } from '../system/package-path.js';
import { detectProject, type Project } from './index.js';

const template = (name: string) => readFileSync(packagePath(`templates/project/${name}`), 'utf8');

function configFor({ gates, setup: detected, folder }: Project): string {
  // Below the top, the commands are left to detection, which knows of the workspace around the project.
  const setup = folder ? null : detected;
  const found = Object.keys(gates).length > 0 && !folder ? stringify({ gates }) : '# gates:\n#   test: make test\n';
  // Left to detection, set-up follows the lockfile when the project changes its package manager.
  const setupLine = `# ${stringify({ setup: setup && setup.length < 80 ? setup : 'make deps' }, { lineWidth: 0 })}`;
  return template('config.yaml')
    .replace('# GATES\n', () => found)
    .replace('# SETUP\n', () => setupLine);
}

/** Writes a project's first `.autoresearch/` files, and overwrites nothing. */
export function writeStarter(top: string, folder: string, env: Environment): NewFiles & { dir: string } {
  const project = detectProject(top, env, [folder]);
  const dir = join(top, project.folder);
  const [language] = project.languages;
  const own = (name: string) => join(dir, '.autoresearch', name);
  const files = {
    [existsSync(own('config.yml')) ? 'config.yml' : 'config.yaml']: configFor(project),
    'config.schema.json': configJsonSchema(),
    'program.md': language
      ? readFileSync(packagePath(`agents/program/${language}.md`), 'utf8')
      : template('program.md'),
    // Not named as an issue: it would hide a hosted issue of the same number, and a batch would pay for it.
    ...(hasLocalIssue(own('issues'), null) ? {} : { 'issues/example.md': template('example.md') }),
    '.gitignore': template('gitignore'),
  };
  const inProject = Object.entries(files).map(([name, text]) => [`.autoresearch/${name}`, text]);
  return { dir, ...writeNewFiles(dir, Object.fromEntries(inProject)) };
}
