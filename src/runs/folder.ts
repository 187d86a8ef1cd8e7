import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Environment } from '../system/environment.js';
import { writeAtomically } from '../system/files.js';
import type { Home } from '../system/home.js';

/** Exists, with mode 0600, exactly as long as its run is open. It is how the caller's environment travels. */
export interface OpenRun {
  id: string;
  env: Environment;
  openedAt: number;
  /** The batch that is to start it, which after an outage may be much later. */
  batch?: string;
}

const KEY = /^\w[\w.-]*$/;

export const isRunKey = (key: unknown): key is string => typeof key === 'string' && KEY.test(key);

export function newRunKey(name: string): string {
  const time = new Date().toISOString().replace(/[-:]|\.\d+Z/g, '');
  return `${name}-${time}-${randomBytes(3).toString('hex')}`;
}

/** When a run began, in ISO 8601. Its key ends with that time and six hex digits. */
export function startOf(key: string): string {
  return key.replace(/.*-(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)-\w+$/, '$1-$2-$3T$4:$5:$6.000Z');
}

/** Where a run keeps its files. Agents that work side by side each have a `lane`, with a checkout of its own. */
export function runFolder(home: Pick<Home, 'dir'>, key: string, lane = 0) {
  if (!isRunKey(key)) throw new Error(`${JSON.stringify(key)} is not a run key.`);
  return folderAt(home, join(home.dir, 'runs', key), lane);
}

export function folderAt(home: Pick<Home, 'dir'>, dir: string, lane = 0) {
  const jobs = join(dir, 'jobs');
  const ofLane = lane === 0 ? '' : `-${lane + 1}`;
  return {
    dir,
    homeDir: home.dir,
    open: join(home.dir, 'open', `${basename(dir)}.json`),
    request: join(dir, 'request.json'),
    workspace: join(dir, 'workspace.json'),
    issue: join(dir, 'issue.json'),
    /** The replies that the issue had before the run's question was posted. */
    beforeQuestion: join(dir, 'before-question.json'),
    /** The call that the agents' checkout was last handed to. */
    call: join(dir, `call${ofLane}.json`),
    excludes: join(dir, 'excludes'),
    /** What the run's own repositories need to know of the user's. */
    lender: join(dir, 'lender.json'),
    /** Submodules that were fetched for this run. */
    stores: join(dir, 'submodules'),
    /** The files that an experiment keeps from its agents, and the git objects of those that it shows. */
    hidden: join(dir, 'hidden.json'),
    shown: join(dir, 'shown'),
    /** Where hidden files lie while an evaluator runs. */
    aside: join(dir, 'aside'),
    attachments: join(dir, 'attachments'),
    /** Copies of an agent's files that could not be committed. They may hold secrets. */
    leftOut: join(dir, 'attachments', 'left-out'),
    /** The agents' checkout. */
    work: join(dir, `work${ofLane}`),
    /** The checkout that no agent works in. */
    gates: join(dir, 'gates'),
    /** The checkout and caches of the agents' own checks. Agents write there, so the run never reads it. */
    checks: join(dir, 'checks'),
    /** What the gates made of each base, which runs share. */
    baselines: join(home.dir, 'baselines'),
    evidence: (name: string) => join(dir, `evidence-${name}.json`),
    jobs,
    job(step: string) {
      if (!KEY.test(step)) throw new Error(`${JSON.stringify(step)} is not a step name.`);
      return join(jobs, step);
    },
  };
}

export type RunFolder = ReturnType<typeof runFolder>;

export const folderOfLane = ({ homeDir, dir }: RunFolder, lane: number) =>
  runFolder({ dir: homeDir }, basename(dir), lane);

/** The run's folder as each lane sees it: the first, and those that have a checkout. */
export function lanesOf(folder: RunFolder): RunFolder[] {
  const numbers = readdirSync(folder.dir).flatMap((name) => /^work-(\d+)$/.exec(name)?.[1] ?? []);
  return [1, ...numbers].map((number) => folderOfLane(folder, Number(number) - 1));
}

export function recordOpenRun(home: Home, key: string, id: string, env: Environment, batch?: string): void {
  mkdirSync(join(home.dir, 'open'), { recursive: true, mode: 0o700 });
  writeAtomically(
    runFolder(home, key).open,
    JSON.stringify({ id, env, openedAt: Date.now(), batch } satisfies OpenRun),
  );
}

export function openRunKeys(home: Home): string[] {
  const dir = join(home.dir, 'open');
  const names = existsSync(dir) ? readdirSync(dir) : [];
  return names.filter((name) => name.endsWith('.json')).map((name) => name.slice(0, -'.json'.length));
}

/** Every run that has a folder, open or ended. */
export function runKeys(home: Home): string[] {
  const dir = join(home.dir, 'runs');
  const entries = existsSync(dir) ? readdirSync(dir, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isDirectory() && isRunKey(entry.name)).map(({ name }) => name);
}
