// What a command checks of a run's tracker and forge before it starts anything.
import { Git } from '../adapters/git/git.js';
import { detectSource, openSource } from '../adapters/platforms/index.js';
import type { Source } from '../domain/run/request.js';
import { UserError } from '../domain/text/problems.js';
import type { Environment } from '../system/environment.js';
import type { StartOptions } from './start-options.js';

/** Finds where issues live, and proves access to it. `env` gains any token that was found elsewhere. */
export async function reachSource(dir: string, issue: string | null, options: StartOptions, given: Environment) {
  const git = new Git(dir, given);
  const { source, id, env: found } = await detectSource({ git, issue, flags: options, env: given });
  const env = { ...given, ...found };
  const { tracker, forge } = await openSource(source, { git, env });
  return { source, id, env, tracker, forge, ...(await forge?.check()) };
}

export async function requireLocalTarget(git: Git, source: Source, branch: string | null): Promise<void> {
  if (source.hasForge || branch === null || (await git.commitOf(branch))) return;
  throw new UserError({
    cause: `There is no branch ${branch}.`,
    fix: 'Create it, or name another with --target-branch.',
  });
}
