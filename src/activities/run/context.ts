import type { Client } from '@temporalio/client';
import type { Checkout } from '../../adapters/git/checkout.js';
import type { Identity } from '../../adapters/git/commits.js';
import { Git, withoutRepositoryVariables } from '../../adapters/git/git.js';
import { withoutTrackerTokens } from '../../config/secret-variables.js';
import type { Gates } from '../../domain/evidence/gate.js';
import type { Library } from '../../domain/prompts/frame.js';
import type { RunRequest } from '../../domain/run/request.js';
import { foldersOf } from '../../domain/run/settings.js';
import { UserError } from '../../domain/text/problems.js';
import { type Redact, redactor, sparingPaths } from '../../domain/text/secrets.js';
import { trustVariables } from '../../project/folder-env.js';
import { checkoutEnv, detectProject, type Project } from '../../project/index.js';
import { type Borrowed, openCheckout, stateDirOf } from '../../runs/checkouts.js';
import { type OpenRun, type RunFolder, runFolder } from '../../runs/folder.js';
import { userDirOf } from '../../runs/project.js';
import type { Environment } from '../../system/environment.js';
import { readRecord } from '../../system/files.js';
import type { Home } from '../../system/home.js';
import { secretsOfRun } from './secrets.js';

export interface Dependencies {
  home: Home;
  client: Client;
  /** That of `autoresearch worker`, for issues of another host's batch. A background worker has none. */
  workerEnv?: Environment;
}

/** What is frozen when a run's checkouts are made. */
export interface Workspace {
  branch: string;
  base: string;
  /** The gates as at the base, of every project that the change has reached. */
  gates: Gates;
  library: Library;
  identity: Identity;
  /** Folders outside the run's own project in which files have changed. */
  reached?: string[];
  /** That of the run's own project. */
  projectFolder?: string;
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
  /** Its jobs end with this process. A run's outlive the worker. */
  isTethered?: true;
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
  const secrets = secretsOfRun(home, request, folder, env);
  const repository = new Git(userDirOf(request), env);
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

export function borrowedOf({ folder }: RunContext): Borrowed {
  return frozen<Borrowed>(folder.lender);
}

/** One of the run's checkouts. */
export function checkoutAt(context: RunContext, dir: string): Checkout {
  const { folder, repository, env } = context;
  return openCheckout(folder, repository.withEnv(withoutTrackerTokens(env)), borrowedOf(context), dir);
}

/** The folder that the run was started in, and then those that its change has reached. */
export function judgedFolders({ request, folder }: RunContext): string[] {
  return [foldersOf(request.settings).work, ...(readRecord<Workspace>(folder.workspace)?.reached ?? [])];
}

/** The projects of those folders, as one of the run's checkouts has them now. */
export function projectIn(context: RunContext, dir: string): Project {
  return detectProject(dir, context.env, judgedFolders(context));
}

/** What agents, gates and set-up get in one of the run's checkouts. */
export function jobEnv(context: RunContext, dir: string): Environment {
  const env = withoutRepositoryVariables(withoutTrackerTokens(context.env));
  return {
    ...checkoutEnv(dir, context.repository.dir, env, judgedFolders(context)),
    ...trustVariables(dir, stateDirOf(dir), env),
  };
}
