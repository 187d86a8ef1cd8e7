// The sandbox's policy: what one job of a run may write and read, and which variables it gets.
import { mkdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { loginsOfAgents, type Needs } from '../adapters/agents/needs.js';
import * as places from '../adapters/sandbox/places.js';
import { type Access, holds, type Layout, layOut, linkedFrom, realPath, statOf } from '../adapters/sandbox/rules.js';
import { withoutSecrets } from '../config/job-variables.js';
import type { SandboxSettings } from '../domain/run/sandbox.js';
import { UserError } from '../domain/text/problems.js';
import type { Environment } from '../system/environment.js';
import { cacheDir, homeDir } from '../system/home.js';
import { packagePath } from '../system/package-path.js';

export interface Confined {
  settings: SandboxSettings;
  /** The product's home, and the run's folder in it. */
  homeDir: string;
  runDir: string;
  /** The user's checkout, and the rest of the repository. */
  checkout: string;
  repository: string[];
  /** Its checkout, and its folders for reports. */
  own: string[];
  /** Where a run hides files: the paths that hold them, and all that the job may read of the run's folder. */
  blind?: { unreadable: string[]; readable: string[] } | null;
  /** The job's variables, and those of the shell that started the run. Paths into the checkout differ. */
  env: Environment;
  usersEnv: Environment;
  /** `given` are the names in its own `env`. Absent for any job but an agent's call. */
  agent?: Needs & { given: string[] };
}

type Variables = Pick<Confined, 'settings' | 'agent' | 'env'>;

const rules = (access: Access, paths: string[]) => paths.map((path) => ({ path, access }));
const real = (paths: string[]) => [...new Set(paths)].map((path) => realPath(resolve(path)));
/** All are real paths. */
const isIn = (folders: string[], path: string) => folders.some((folder) => holds(folder, path));
const andLinked = (folders: string[]) => [...folders, ...folders.flatMap(linkedFrom)];
const passedTo = ({ settings, agent }: Variables) => [...settings.passEnv, ...(agent?.given ?? [])];

/** Only what exists can be given a rule. */
function ensure(paths: string[]): void {
  for (const path of paths.filter((each) => !statOf(each))) {
    try {
      mkdirSync(path, { recursive: true });
    } catch {
      // The user cannot write there either.
    }
  }
}

/** The job's variables, less the secrets that it is not to have. */
export function variablesOf(job: Variables): Environment {
  const { settings, agent, env } = job;
  if (settings.mode === 'off' || (!agent && settings.mode === 'guard')) return env;
  const passed = passedTo(job);
  const isOfCloud = (name: string) => agent?.clouds.some((cloud) => places.CLOUDS[cloud].variables.test(name));
  const kept = withoutSecrets(env, (name) => passed.includes(name) || isOfCloud(name) || !!agent?.isOwnVariable(name));
  if (!passed.includes('SSH_AUTH_SOCK')) delete kept.SSH_AUTH_SOCK;
  return kept;
}

/** A variable that is passed on purpose keeps the file that it names. */
function credentialsOf(job: Confined): string[] {
  const { settings, agent, env, usersEnv } = job;
  if (!agent && settings.mode !== 'strict') return [];
  const ownClouds = agent?.clouds.map((cloud) => places.CLOUDS[cloud]) ?? [];
  const clouds = Object.values(places.CLOUDS).filter((cloud) => !ownClouds.includes(cloud));
  const all = [...places.CREDENTIALS, ...clouds.flatMap(({ files }) => files)];
  const withheld = all.filter((path) => !passedTo(job).includes(path.slice(1)));
  // A tool falls back to the usual place, where older credentials may lie.
  const paths = [env, usersEnv, { HOME: usersEnv.HOME ?? '' }].flatMap((each) => places.expand(withheld, each));
  const sockets = settings.mode === 'strict' ? places.expand(places.SERVICE_SOCKETS, env) : [];
  return [...andLinked(real([...paths, ...(agent?.othersLogins ?? loginsOfAgents(env))])), ...real(sockets)];
}

/** What no job may write: the product's `homes`, which it may not read either, and the `readOnly` paths. */
function protectedPaths({ homeDir: productHome, checkout, repository, usersEnv }: Confined, userHome: string) {
  if (real([userHome, checkout, packagePath(''), ...places.TEMPORARY]).includes(realPath(productHome))) {
    throw new UserError({
      cause: `The sandbox hides autoresearch's home from jobs, but ${productHome} also holds files that they need.`,
      fix: 'Set AUTORESEARCH_HOME to a folder of its own.',
    });
  }
  const homes = andLinked(real([productHome, homeDir({ ...usersEnv, AUTORESEARCH_HOME: '' })]));
  // The checkouts of 0.1.0's runs are worktrees, and stay hidden.
  const runs = real(homes.map((home) => join(home, 'runs')));
  // The worker runs the product's files and the server in its cache, outside any sandbox.
  const always = real([checkout, packagePath(''), cacheDir(usersEnv)]);
  return { homes, readOnly: [...always, ...real(repository).filter((path) => !isIn(runs, path))] };
}

/** Temporary folders, caches and the agent's own state. */
function scratchOf({ agent, usersEnv }: Confined, env: Environment, isFit: (path: string) => boolean): string[] {
  const folders = real([...places.cachesOf(env), ...(agent?.state ?? [])]).filter(isFit);
  ensure([...folders, cacheDir(usersEnv)]);
  // A cloud's SDK renews its tokens in place.
  const logins = agent?.clouds.flatMap((cloud) => places.expand(places.CLOUDS[cloud].files, env)) ?? [];
  return [...places.TEMPORARY, ...folders, ...real([...logins, ...(agent?.stateFiles ?? [])]).filter(isFit)];
}

/** Settings that name commands, which would later run outside the sandbox. */
function settingsFilesOf({ settings, agent, usersEnv }: Confined): string[] {
  const usual = [...(settings.mode === 'strict' ? places.AMONG_CACHES : []), ...(agent ? places.GIT_SETTINGS : [])];
  return real([...places.expand(usual, usersEnv), ...(agent?.settings ?? [])]);
}

/** Sorts paths by what the job may do with them. All are real paths. */
function territoryOf(job: Confined, base: Layout['base']) {
  const [userHome = '/'] = real(places.expand(['~'], job.env));
  const { homes, readOnly } = protectedPaths(job, userHome);
  const own = real(job.own);
  // The owner's `sandbox.write` cannot open the product's home.
  const askedFor = real(job.settings.write).filter((path) => !isIn(homes, path));
  // A user's home that lies in a checkout still has to hold caches and the agents' state.
  const homeAccess = isIn(readOnly, userHome) ? 'read' : base;
  const barred = [...homes, ...readOnly].filter((folder) => !holds(folder, userHome));
  const opened = [...own, ...askedFor.filter((path) => isIn(barred, dirname(path)))];
  const isBarred = (path: string) =>
    (isIn(barred, path) && !isIn(opened, path)) || (path === userHome && homeAccess === 'read');
  return {
    ...{ userHome, homeAccess, homes, readOnly, askedFor, isBarred },
    mayBeScratch: (path: string) => !isBarred(path) && !isIn(own, path),
    // A variable may name /dev/null, a file of the checkout or the user's whole home, and the job needs those.
    mayBeRestricted: (path: string) => !statOf(path)?.isCharacterDevice() && !isIn(own, path) && !holds(path, userHome),
  };
}

/** Drops a variable such as TMPDIR where it names a folder that the job may not write. */
function withoutBarredScratch(env: Environment, isBarred: (path: string) => boolean): Environment {
  const isUnusable = ([name, value]: [string, string]) =>
    places.SCRATCH_VARIABLE.test(name) && value.startsWith('/') && isBarred(realPath(value));
  return Object.fromEntries(Object.entries(env).filter((variable) => !isUnusable(variable)));
}

/** A daemon that another job has started could not see this job's checkout. */
function withoutGradleDaemon(env: Environment): Environment {
  return { ...env, GRADLE_OPTS: `${env.GRADLE_OPTS ?? ''} -Dorg.gradle.daemon=false`.trim() };
}

export function confinementOf(job: Confined): { layout: Layout; env: Environment } {
  const base = job.settings.mode === 'strict' ? 'read' : 'write';
  const territory = territoryOf(job, base);
  const { homeAccess, mayBeRestricted } = territory;
  ensure(territory.askedFor);
  const env = withoutBarredScratch(variablesOf(job), territory.isBarred);
  // The rule for the innermost folder holds, and of two for one path, the later.
  const layout = layOut(base, [
    // The user's home needs a rule, since it may lie in a temporary folder or in the product's home.
    ...rules(homeAccess, [territory.userHome]),
    ...rules('write', homeAccess === 'read' ? scratchOf(job, env, territory.mayBeScratch) : []),
    ...rules('read', settingsFilesOf(job).filter(mayBeRestricted)),
    ...rules('none', credentialsOf(job).filter(mayBeRestricted)),
    ...rules('write', territory.askedFor),
    ...rules('read', territory.readOnly),
    ...rules('none', territory.homes),
    ...rules('none', job.blind?.unreadable ?? []),
    ...rules('read', job.blind?.readable ?? [job.runDir]),
    ...rules('write', job.own),
  ]);
  return { layout, env: withoutGradleDaemon(env) };
}
