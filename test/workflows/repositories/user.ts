// A user's repository, and what must not happen to it.
import { execSync } from 'node:child_process';
import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { sandbox } from '../../support/sandbox.js';
import { HAPPY, SOLUTION } from '../../support/scenario.js';

export const BRANCH = 'autoresearch/issue-010';
export const DONE = { status: 'completed', agentCalls: 2, doubts: [] };
const WHO = { NAME: 'Tester', EMAIL: 'tester@example.com' };
const IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => Object.entries(WHO).map(([part, value]) => [`GIT_${role}_${part}`, value])),
);

/** A sandbox with a HOME of its own. Its implementer writes the solution, and then runs `sh`. */
export function user({ sh, script, env, ...options } = {}) {
  const HOME = mkdtempSync(join(process.env.AUTORESEARCH_TEST_ROOT, 'user-'));
  const implement = { write: SOLUTION, sh };
  const box = sandbox({ ...options, script: { ...HAPPY, implement, ...script }, env: { HOME, ...env } });
  return withShell(box);
}

export function withShell(box) {
  const sh = (command, cwd = box.dir) =>
    execSync(`set -e; ${command}`, { cwd, env: { ...box.env, ...IDENTITY }, encoding: 'utf8', stdio: 'pipe' }).trim();
  return Object.assign(box, {
    sh,
    /** What the branch changes, as "A path". */
    shipped: (branch = BRANCH) =>
      box.git('diff', '--no-renames', '--name-status', 'main', branch).replaceAll('\t', ' ').split('\n'),
    /** A repository beside the project, with one commit. */
    library(name, files) {
      const dir = join(box.folder, name);
      mkdirSync(dir);
      box.write(Object.fromEntries(Object.entries(files).map(([path, text]) => [`../${name}/${path}`, text])));
      sh('git init -qb main; git add .; git commit -qm start', dir);
      return dir;
    },
    /** Makes the project a clone of what it was, which is then at ../origin. */
    reclone(flags) {
      sh('mv calc origin; git -C origin config uploadpack.allowFilter true', box.folder);
      sh(`git clone -q ${flags} file://$PWD/origin calc; cp -r origin/.autoresearch calc`, box.folder);
    },
  });
}

export const SOLVED = Object.keys(SOLUTION).map((path) => `A ${path}`);
