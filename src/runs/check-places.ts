// Where checks keep their files, and what a run tells the checks of its agents.
import { existsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Gates } from '../domain/evidence/gate.js';
import type { Settings } from '../domain/run/settings.js';
import { slug } from '../domain/text/text.js';
import type { Flow, SourcedFlow } from '../domain/ui/flow.js';
import { digest } from '../system/digest.js';
import { namesIn, readIfPresent } from '../system/files.js';
import type { Home } from '../system/home.js';
import { withLock } from '../system/lock.js';
import { removeAll } from '../system/remove.js';
import type { RunFolder } from './folder.js';

export interface CheckPlace {
  /** What the sandbox hides from gates. */
  homeDir: string;
  /** What one check keeps for the next: the checkout with its set-up, and the snapshots' git objects. */
  dir: string;
  /** Each check has a folder in here, for its logs and pictures. */
  results: string;
  lock: string;
}

/** What is checked, beyond the files. */
export interface CheckTerms {
  settings: Settings;
  /** Null for HEAD. */
  base: string | null;
  /** The gates that a run has had so far. */
  gates: Gates;
  /** The other projects' folders that its change has reached. */
  reached: string[];
  issueFlows: Flow[];
  agentFlows: SourcedFlow[];
  wantsUi: boolean;
  /** The issue asks for sideways scrolling. */
  mayScroll: boolean;
  /** The names of variables, and the paths of files, that the run has and the agent lacks. */
  withheld: string[];
}

/** What a run writes for an agent's checks. It holds no secret. */
export interface Handout {
  /** The agent's checkout. */
  work: string;
  issue: string;
  place: CheckPlace;
  terms: CheckTerms;
}

export const HANDOUT_VARIABLE = 'AUTORESEARCH_CHECK';

const KEPT_MS = 7 * 24 * 60 * 60_000;

/** Holds the project's path, and is written at each check. */
export const projectFileOf = ({ dir }: CheckPlace) => join(dir, 'project');

function placeNamed(home: Pick<Home, 'dir'>, name: string): CheckPlace {
  const dir = join(home.dir, 'checks', name);
  return { homeDir: home.dir, dir, results: join(dir, 'results'), lock: join(home.dir, 'check-locks', name) };
}

/** For the folder of the user's checkout in which the command is given. */
export const ownersPlace = (home: Home, folder: string) =>
  placeNamed(home, `${slug(basename(folder)) || 'project'}-${digest(folder, 8)}`);

/** Every agent CLI is allowed to read the run's attachments. */
export function agentsPlace({ checks, attachments }: RunFolder): CheckPlace {
  return { homeDir: checks, dir: checks, results: join(attachments, 'checks'), lock: join(checks, 'lock') };
}

export function checkPlaces(home: Pick<Home, 'dir'>) {
  return namesIn(join(home.dir, 'checks'))
    .map((name) => placeNamed(home, name))
    .map((place) => ({ ...place, projectDir: readIfPresent(projectFileOf(place)) }));
}

/** Does nothing while a check is at work there. */
export async function ifUnused({ lock, dir }: CheckPlace, work: () => Promise<void>): Promise<void> {
  const inUse = new Error('in use');
  const giveUp = () => {
    throw inUse;
  };
  await withLock(lock, async () => existsSync(dir) && work(), Number.POSITIVE_INFINITY, giveUp).catch((error) => {
    if (error !== inUse) throw error;
  });
}

export async function removeOldChecks(home: Pick<Home, 'dir'>): Promise<void> {
  const isOld = ({ dir }: CheckPlace) =>
    Date.now() - (statSync(dir, { throwIfNoEntry: false })?.mtimeMs ?? 0) > KEPT_MS;
  for (const place of checkPlaces(home).filter(isOld)) await ifUnused(place, () => removeAll(place.dir));
}
