import { execFileSync } from 'node:child_process';

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export function residentMb(...pids: number[]): number {
  const lines = execFileSync('ps', ['-o', 'rss=', '-p', pids.join(',')], { encoding: 'utf8' });
  return lines.split('\n').reduce((sum, kb) => sum + Number(kb), 0) / 1024;
}

/** Prints a figure. One with a limit fails the benchmark when it misses. */
export function report(name: string, value: number, unit: string, limit: { atMost?: number; atLeast?: number } = {}) {
  const { atMost = Number.POSITIVE_INFINITY, atLeast = Number.NEGATIVE_INFINITY } = limit;
  const holds = value <= atMost && value >= atLeast;
  const target = limit.atMost === undefined ? `at least ${atLeast}` : `at most ${atMost}`;
  const verdict = Object.keys(limit).length > 0 ? `  (${target}: ${holds ? 'ok' : 'MISSED'})` : '';
  console.log(`  ${name.padEnd(52)}${value.toFixed(2).padStart(9)} ${unit}${verdict}`);
  if (!holds) process.exitCode = 1;
}

/** Stands in for a test's context, for support code that registers its own clean-up. */
export async function withContext<T>(work: (context: object) => Promise<T>): Promise<T> {
  const cleanUps: (() => unknown)[] = [];
  try {
    return await work({ onTestFinished: (cleanUp: () => unknown) => cleanUps.unshift(cleanUp) });
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
