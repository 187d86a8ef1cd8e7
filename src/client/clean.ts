import { age } from '../config/values.js';
import { messageOf, UserError } from '../domain/text/problems.js';
import { endedRuns, type Leftover, leftoversOf, removeLeftover } from '../runs/leftovers.js';
import type { Home } from '../system/home.js';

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
  /** Runs' folders that could not be cleaned. */
  failed: { path: string; cause: string }[];
}

function ageOf(written: string): number {
  const parsed = age.safeParse(written);
  if (parsed.success) return parsed.data;
  throw new UserError({
    cause: `--older-than cannot be "${written}".`,
    fix: 'Use a duration with its unit, such as 30d, 12h or 0s.',
  });
}

/** Removes ended runs' checkouts and old logs: of one project, or of all with `projectDir` null. */
export async function clean(home: Home, projectDir: string | null, options: CleanOptions): Promise<Cleaned> {
  const { olderThan = '30d', dryRun = false } = options;
  const logsBefore = Date.now() - ageOf(olderThan);
  const cleaned: Cleaned = { dryRun, removed: [], freedBytes: 0, failed: [] };
  for (const run of endedRuns(home).filter((run) => projectDir === null || run.projectDir === projectDir)) {
    try {
      for (const leftover of leftoversOf(run, logsBefore)) {
        if (!dryRun) await removeLeftover(leftover);
        cleaned.removed.push(leftover);
        cleaned.freedBytes += leftover.bytes;
      }
    } catch (error) {
      cleaned.failed.push({ path: run.folder.dir, cause: messageOf(error) });
    }
  }
  return cleaned;
}
