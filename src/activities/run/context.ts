import type { Client } from '@temporalio/client';
import type { Identity } from '../../adapters/git/commits.js';
import { Git, withoutRepositoryVariables } from '../../adapters/git/git.js';
import { seatEnv } from '../../config/seat-env.js';
import { secretsIn, withoutTrackerTokens } from '../../config/secret-variables.js';
import type { Gates } from '../../domain/evidence/gate.js';
import type { Library } from '../../domain/prompts/frame.js';
import type { RunRequest } from '../../domain/run/request.js';
import { UserError } from '../../domain/text/problems.js';
import { type Redact, redactor, sparingPaths } from '../../domain/text/secrets.js';
import { copiedSecrets } from '../../project/copies.js';
import { checkoutEnv } from '../../project/index.js';
import { type OpenRun, type RunFolder, runFolder } from '../../runs/folder.js';
import type { Environment } from '../../system/environment.js';
import { readRecord } from '../../system/files.js';
import type { Home } from '../../system/home.js';

export interface Dependencies {
  home: Home;
  client: Client;
  /** That of `autoresearch worker`, for issues of another host's batch. A background worker has none. */
  workerEnv?: Environment;
}

/** What is frozen when a run's worktrees are made. */
export interface Workspace {
  branch: string;
  base: string;
  /** The gates as at the base. */
  gates: Gates;
  library: Library;
  identity: Identity;
  /** The user's global ignore rules, which the run's own excludes file replaces. */
  globalExcludes: string;
}

/** The part that an agent call needs. A run that only reads has no more, and no branch. */
export type CallWorkspace = Pick<Workspace, 'base' | 'library'> & { branch: string | null };

/** All that an activity knows about its run, beyond its own input. */
export interface RunContext<R extends RunRequest = RunRequest> {
  request: R;
  folder: RunFolder;
  /** The environment of the shell that started the run, tokens included. */
  env: Environment;
  secrets: string[];
  redact: Redact;
  /** The user's checkout: for objects and refs, never for its files. */
  repository: Git;
  cancelled: AbortSignal;
}

/** Null once the run has ended. */
export function loadContext<R extends RunRequest>(
  home: Home,
  key: string,
  cancelled: AbortSignal,
): RunContext<R> | null {
  const folder = runFolder(home, key);
  const request = readRecord<R>(folder.request);
  const env = readRecord<OpenRun>(folder.open)?.env;
  if (!request || !env) return null;
  const secrets = [
    home.key,
    ...secretsIn(env),
    ...request.settings.agents.flatMap((seat) => secretsIn(seatEnv(seat, env).values)),
    // The user's files may have changed since the agents' worktree got its copies.
    ...[request.project.dir, folder.work].flatMap((dir) => copiedSecrets(dir, request.settings.copy)),
  ];
  const repository = new Git(request.project.dir, env);
  return { request, folder, env, secrets, redact: sparingPaths(folder.dir, redactor(secrets)), repository, cancelled };
}

export function frozen<T>(path: string): T {
  const record = readRecord<T>(path);
  if (record) return record;
  throw new UserError({ cause: `The run's file ${path} is gone.`, fix: 'Go on from its branch with -c.' });
}

export function workspaceOf({ folder }: RunContext): Workspace {
  return frozen<Workspace>(folder.workspace);
}

/** git in one of the run's checkouts. */
export function gitIn({ env, folder }: RunContext, dir: string): Git {
  return new Git(dir, withoutTrackerTokens(env), [`core.excludesFile=${folder.excludes}`]);
}

/** What agents, gates and set-up get in one of the run's checkouts. */
export function jobEnv({ env, request }: RunContext, dir: string): Environment {
  // Installing husky's hooks would rewrite the git config that this checkout shares with the user's.
  return {
    ...checkoutEnv(dir, request.project.dir, withoutRepositoryVariables(withoutTrackerTokens(env))),
    HUSKY: '0',
  };
}
