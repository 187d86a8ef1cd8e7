import { stripVTControlCharacters } from 'node:util';
import type { OpenChange } from '../../../domain/delivery/change.js';
import { type Check, hasFailed, obstacleIn, progressOf } from '../../../domain/delivery/checks.js';
import { clip } from '../../../domain/text/text.js';

export type Verdict = Pick<OpenChange, 'checks' | 'failures' | 'obstacles'>;

export interface Reported extends Check {
  /** Details that cost requests, and so are only fetched for a failure. */
  more?(): Promise<string[]>;
}

export const NO_VERDICT: Verdict = { checks: 'pending', failures: [], obstacles: [] };
export const LONGEST_DETAIL = 2500;

const LONGEST_FAILURE = 8000;
const MOST_DETAILED = 5;

/** For names as people list them, where `*` stands for any text. */
export function nameMatcher(globs: string[]): (name: string) => boolean {
  const sources = globs.map((glob) => glob.replace(/[^\w\s*]/g, '\\$&').replace(/\*+/g, '.*'));
  const pattern = new RegExp(`^(?:${sources.join('|')})$`, 'i');
  return (name) => globs.length > 0 && pattern.test(name);
}

export const counted = <C extends Check>(checks: C[], ignored: string[] = []) => {
  const isIgnored = nameMatcher(ignored);
  return checks.filter(({ name }) => !isIgnored(name));
};

/** `onTarget` gives the target's own checks. It is only called where one has failed. */
export async function verdictOf(all: Reported[], onTarget: () => Promise<Check[]> = async () => []): Promise<Verdict> {
  const red = new Set(all.some(hasFailed) ? (await onTarget()).filter(hasFailed).map(({ name }) => name) : []);
  const obstacleTo = (check: Check) => obstacleIn(check, (name) => red.has(name));
  const isMendable = (check: Check) => hasFailed(check) && !obstacleTo(check);
  const checks: Check[] = [];
  let detailed = 0;
  for (const { more, ...check } of all) {
    // Only its details may tell that a job never ran.
    const wantsMore = more && detailed < MOST_DETAILED && isMendable(check);
    const whole = wantsMore ? { ...check, details: [...check.details, ...(await more())] } : check;
    if (isMendable(whole)) detailed++;
    checks.push(whole);
  }
  const failures = checks.filter(isMendable).map(({ name, result, details }) => ({
    id: name,
    text: clip([`${name}: ${result}`, ...details].filter(Boolean).join('\n'), LONGEST_FAILURE),
  }));
  const obstacles = checks.flatMap((check) => obstacleTo(check) ?? []);
  if (failures.length > 0) return { checks: 'red', failures, obstacles };
  return { checks: obstacles.length > 0 ? 'stuck' : progressOf(checks), failures, obstacles };
}

/** One that is known to come, and has not reported yet. */
export function awaited(name: string): Check {
  return { name, result: 'pending', details: [] };
}

/** Of a check run, which GitHub and Codeup describe alike. */
export function resultOfRun({ status, conclusion }: { status: string; conclusion?: string | null }): string {
  return (status === 'completed' && conclusion) || (status === 'waiting' ? 'action_required' : 'pending');
}

/** The end of a job's log, without its times and colours. */
export function endOfLog(log: string): string {
  const last = stripVTControlCharacters(log.slice(-LONGEST_DETAIL * 4));
  return last
    .replace(/^\d{4}-\S+Z (\d\d[OE][ +])?|section_(start|end):\S+\r?/gm, '')
    .trim()
    .slice(-LONGEST_DETAIL);
}
