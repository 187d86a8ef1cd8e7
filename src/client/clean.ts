import { existsSync } from 'node:fs';
import { Git } from '../adapters/git/git.js';
import { age } from '../config/values.js';
import { messageOf, UserError } from '../domain/text/problems.js';
import { checkPlaces, ifUnused } from '../runs/check-places.js';
import { saveKeptWork } from '../runs/kept-work.js';
import type { EndedRun } from '../runs/leftovers.js';
import { diskUse, endedRuns, type Leftover, leftoversOf, removeLeftover } from '../runs/leftovers.js';
import { findPlace, type Place } from '../runs/project.js';
import { hasWorkedIn } from '../runs/refs.js';
import type { Environment } from '../system/environment.js';
import type { Home } from '../system/home.js';
import { runScript } from '../system/shell-pool.js';

export interface CleanOptions {
  /** Logs are kept for this long after their run has ended. Default: `30d`. */
  olderThan?: string;
  /** Only says what would be removed. */
  dryRun?: boolean;
}

export interface Cleaned {
  dryRun: boolean;
  removed: Leftover[];
  freedBytes: number;
  /** The refs that keep the commits and edits which were only in a removed checkout. */
  saved: string[];
  /** Runs' folders that could not be cleaned. */
  failed: { path: string; cause: string }[];
}

const LONGEST_LOOK_MS = 5 * 60_000;

function ageOf(written: string): number {
  const parsed = age.safeParse(written);
  if (parsed.success) return parsed.data;
  throw new UserError({
    cause: `--older-than cannot be "${written}".`,
    fix: 'Use a duration with its unit, such as 30d, 12h or 0s.',
  });
}

/** Saves what only the run's checkout has. With its repository gone, a checkout that was edited since is left alone. */
async function save({ folder, key, projectDir }: EndedRun, env: Environment, here: Git | null): Promise<string[]> {
  if (!projectDir || !existsSync(folder.work)) return [];
  const top = here?.dir ?? (await findPlace(projectDir, env).catch(() => null))?.top;
  if (top && (await hasWorkedIn(new Git(top, env), key))) return saveKeptWork(folder, new Git(top, env));
  const since = existsSync(folder.jobs) ? folder.jobs : folder.request;
  const find = ['find', folder.work, '-newer', since, '-type', 'f', '-print', '-quit'];
  if ((await runScript({ dir: '/', env, commands: [find], timeoutMs: LONGEST_LOOK_MS })).stdout.length === 0) return [];
  throw new Error(
    `its checkout was edited after the run, and its repository is no longer at ${projectDir}. Run clean in that repository, or remove the folder yourself.`,
  );
}

/** Removes ended runs' checkouts and old logs, and what checks keep: of all projects, or only of the one `here`. */
export async function clean(
  home: Home,
  env: Environment,
  { here, isOnlyHere }: { here: Place | null; isOnlyHere: boolean },
  options: CleanOptions,
): Promise<Cleaned> {
  const { olderThan = '30d', dryRun = false } = options;
  const logsBefore = Date.now() - ageOf(olderThan);
  const cleaned: Cleaned = { dryRun, removed: [], freedBytes: 0, saved: [], failed: [] };
  const git = here && new Git(here.top, env);
  for (const run of endedRuns(home)) {
    const isHere = git !== null && (await hasWorkedIn(git, run.key));
    const hasMovedHere = isHere && !existsSync(run.projectDir ?? '');
    if (isOnlyHere && run.projectDir !== here?.dir && !hasMovedHere) continue;
    try {
      if (!dryRun) cleaned.saved.push(...(await save(run, env, isHere ? git : null)));
      for (const leftover of leftoversOf(run, logsBefore)) {
        if (!dryRun) await removeLeftover(leftover);
        cleaned.removed.push(leftover);
        cleaned.freedBytes += leftover.bytes;
      }
    } catch (error) {
      cleaned.failed.push({ path: run.folder.dir, cause: messageOf(error) });
    }
  }
  for (const place of checkPlaces(home).filter(({ projectDir }) => !isOnlyHere || projectDir === here?.dir)) {
    await ifUnused(place, async () => {
      const leftover: Leftover = { kind: 'check', path: place.dir, bytes: diskUse(place.dir) };
      if (!dryRun) await removeLeftover(leftover);
      cleaned.removed.push(leftover);
      cleaned.freedBytes += leftover.bytes;
    }).catch((error: unknown) => cleaned.failed.push({ path: place.dir, cause: messageOf(error) }));
  }
  return cleaned;
}
