// The sandbox's policy: what one job of a run may write and read, and which variables it gets.
import { mkdirSync } from 'node:fs';
import { loginsOfAgents, type Needs } from '../adapters/agents/needs.js';
import * as places from '../adapters/sandbox/places.js';
import { type Access, holds, type Layout, layOut, linkedFrom, realPath, statOf } from '../adapters/sandbox/rules.js';
import { withoutSecrets } from '../config/job-variables.js';
import type { SandboxSettings } from '../domain/run/sandbox.js';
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
  /** The job's variables, and those of the shell that started the run. Paths into the checkout differ. */
  env: Environment;
  usersEnv: Environment;
  /** `given` are the names in its seat's `env`. Absent for any job but an agent's call. */
  agent?: Needs & { given: string[] };
}

const rules = (access: Access, paths: string[]) => paths.map((path) => ({ path, access }));
const isIn = (folders: string[], path: string) => folders.some((folder) => holds(realPath(folder), realPath(path)));
const andLinked = (folders: string[]) => [...folders, ...folders.flatMap(linkedFrom)];

/** Only what exists can be made writable, and the job could not make these itself. */
function ensure(paths: string[]): void {
  for (const path of paths.filter((each) => !statOf(each))) {
    try {
      mkdirSync(path, { recursive: true });
    } catch {
      // The user cannot write there either.
    }
  }
}

/** A variable that is passed on purpose keeps the file that it names. */
function credentialsOf({ agent, env, usersEnv }: Confined, passed: string[]): string[] {
  const ownClouds = agent?.clouds.map((cloud) => places.CLOUDS[cloud]) ?? [];
  const clouds = Object.values(places.CLOUDS).filter((cloud) => !ownClouds.includes(cloud));
  const all = [...places.CREDENTIALS, ...clouds.flatMap(({ files }) => files)];
  const withheld = all.filter((path) => !passed.includes(path.slice(1)));
  // A tool falls back to the usual place, where older credentials may lie.
  const paths = [env, usersEnv, { HOME: usersEnv.HOME ?? '' }].flatMap((variables) =>
    places.expand(withheld, variables),
  );
  return andLinked([...new Set(paths), ...(agent?.othersLogins ?? loginsOfAgents(env))]);
}

function variablesOf({ settings, agent, env }: Confined, passed: string[]): Environment {
  if (!agent && settings.mode !== 'strict') return env;
  const isOfCloud = (name: string) => agent?.clouds.some((cloud) => places.CLOUDS[cloud].variables.test(name));
  const kept = withoutSecrets(env, (name) => passed.includes(name) || isOfCloud(name) || !!agent?.isOwnVariable(name));
  if (!passed.includes('SSH_AUTH_SOCK')) delete kept.SSH_AUTH_SOCK;
  return kept;
}

/** What no job may write. */
function protectedPaths({ homeDir: own, checkout, repository, usersEnv }: Confined) {
  const homes = andLinked([...new Set([own, homeDir({ ...usersEnv, AUTORESEARCH_HOME: '' })])]);
  // The worker runs the product's files and the server in its cache, outside any sandbox.
  const others = [...repository, packagePath(''), cacheDir(usersEnv)];
  return { homes, readOnly: [checkout, ...others.filter((path) => !isIn(homes, path))] };
}

/** Temporary folders, caches and the agent's own state. */
function scratchOf({ agent, own }: Confined, env: Environment, isBarred: (path: string) => boolean): string[] {
  const folders = [...places.cachesOf(env), ...(agent?.state ?? [])].filter((path) => !isBarred(path));
  ensure(folders.filter((path) => !isIn(own, path)));
  // A cloud's SDK renews its tokens in place.
  const logins = agent?.clouds.flatMap((cloud) => places.expand(places.CLOUDS[cloud].files, env)) ?? [];
  return [...places.TEMPORARY, ...folders, ...logins, ...(agent?.stateFiles ?? [])].filter((path) => !isBarred(path));
}

/** Settings that name commands, which would later run outside the sandbox. */
function settingsFilesOf({ settings, agent, usersEnv }: Confined): string[] {
  const usual = [...(settings.mode === 'strict' ? places.AMONG_CACHES : []), ...(agent ? places.GIT_SETTINGS : [])];
  return [...places.expand(usual, usersEnv), ...(agent?.settings ?? [])];
}

export function confinementOf(job: Confined): { layout: Layout; env: Environment } {
  const { settings, agent, own } = job;
  const isStrict = settings.mode === 'strict';
  const passed = [...settings.passEnv, ...(agent?.given ?? [])];
  const [userHome = '/'] = places.expand(['~'], job.env);
  const { homes, readOnly } = protectedPaths(job);
  // A user's home that is itself a checkout still has to hold caches and the agents' state.
  const barred = [...homes, ...readOnly].filter((folder) => !isIn([folder], userHome));
  const isBarred = (path: string) => isIn(barred, path) && !isIn(own, path);
  const isUsable = ([name, value]: [string, string]) =>
    !(places.SCRATCH_VARIABLE.test(name) && value.startsWith('/') && isBarred(value));
  const env = Object.fromEntries(Object.entries(variablesOf(job, passed)).filter(isUsable));
  const asked = settings.write.filter((path) => !isIn(homes, path));
  ensure(asked);
  const hidden = [
    ...(agent || isStrict ? credentialsOf(job, passed) : []),
    ...(isStrict ? places.expand(places.SERVICE_SOCKETS, env) : []),
  ];
  // A variable may name /dev/null, a file of the checkout or the user's whole home.
  const isApart = (path: string) => !statOf(path)?.isCharacterDevice() && !isIn(own, path) && !isIn([path], userHome);

  const layout = layOut(isStrict ? 'read' : 'write', [
    // It may lie in a temporary folder.
    ...rules('read', isStrict ? [userHome] : []),
    ...rules('write', isStrict || isIn(readOnly, userHome) ? scratchOf(job, env, isBarred) : []),
    ...rules('read', settingsFilesOf(job).filter(isApart)),
    ...rules('none', hidden.filter(isApart)),
    ...rules('write', asked),
    ...rules('read', readOnly),
    ...rules('none', homes),
    ...rules('read', [job.runDir]),
    ...rules('write', own),
  ]);
  // A daemon that another job has started could not see this job's checkout.
  return { layout, env: { ...env, GRADLE_OPTS: `${env.GRADLE_OPTS ?? ''} -Dorg.gradle.daemon=false`.trim() } };
}
