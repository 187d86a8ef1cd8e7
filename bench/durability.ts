import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { identify } from '../src/system/processes.js';
import { waitUntil } from '../src/system/wait.js';
import { sandbox } from '../test/support/sandbox.js';
import { HAPPY, SCORES, SOLUTION } from '../test/support/scenario.js';
import { STUBBORN } from '../test/support/stubborn.js';
import { report, residentMb, timed } from './measure.js';
import { executionsOf, expectEnd } from './runs.js';

const ABORTS = 3;
const FLOOD_BYTES = 500_000_000;
const ROUNDS = 200;

/** From typing `abort` until the agent, and its detached child if it has one, are gone. */
async function abortTime(implement) {
  const box = sandbox({ script: { implement } });
  await box.start('--detach');
  const child = join(box.folder, 'child');
  await waitUntil(() => box.calls().length > 0 && (!implement.sh || existsSync(child)), 60_000);
  await sleep(1000);
  const pids = [box.calls()[0].pid, ...(implement.sh ? [Number(readFileSync(child, 'utf8'))] : [])];
  if (!pids.every(identify)) throw new Error('The agent ended by itself.');
  const aborted = box.json(['abort', '10']);
  const seconds = await timed(() => waitUntil(() => !pids.some(identify), 60_000));
  expectEnd(await aborted, { status: 'aborted' });
  return seconds;
}

async function aborts() {
  const agents = [
    ['obeys SIGTERM', { waitFor: 'never' }, 5],
    ['ignores it', STUBBORN, 10],
  ];
  for (const [name, implement, atMost] of agents) {
    const times = [];
    while (times.length < ABORTS) times.push(await abortTime(implement));
    report(`abort, agent ${name}, worst of ${ABORTS}`, Math.max(...times), 's', { atMost });
  }
}

async function flood(name, source) {
  const box = sandbox({ script: { ...HAPPY, review: { ...SCORES[88], sh: `${source} | head -c ${FLOOD_BYTES}` } } });
  const { workerPid } = await box.json(['service', 'start']);
  const samples = [residentMb(workerPid)];
  const sampler = setInterval(() => samples.push(residentMb(workerPid)), 50);
  const result = await box.start().finally(() => clearInterval(sampler));
  expectEnd(result, { status: 'completed', score: 88, agentCalls: 2 });
  report(`500 MB ${name}: worker's peak growth`, Math.max(...samples) - samples[0], 'MB', { atMost: 50 });
  report(`500 MB ${name}: history`, (await executionsOf(box, result.run)).at(-1).bytes / 1000, 'KB', { atMost: 200 });
}

/** Every round reviews, fixes and gates, until the last review passes. */
async function longRun() {
  const script = {
    implement: { write: SOLUTION },
    review: [...Array(ROUNDS - 2).fill(SCORES[72]), SCORES[88]],
    fix: { sh: 'echo "// round $AUTORESEARCH_ROUND" >> src/sub.js' },
  };
  const config = { maxRounds: ROUNDS, maxConsecutiveFailures: ROUNDS, gates: { test: 'true' } };
  const box = sandbox({ script, config });
  const { workerPid } = await box.json(['service', 'start']);
  const start = performance.now();
  const result = await box.start();
  expectEnd(result, { status: 'completed', rounds: ROUNDS, agentCalls: 2 * ROUNDS - 2 });
  report(`${ROUNDS} rounds: wall time`, (performance.now() - start) / 1000, 's');
  const sizes = await executionsOf(box, result.run);
  report(`${ROUNDS} rounds: executions`, sizes.length, '', { atLeast: 2 });
  report(`${ROUNDS} rounds: longest history`, Math.max(...sizes.map(({ events }) => events)), 'events', {
    atMost: 2000,
  });
  report(`${ROUNDS} rounds: largest history`, Math.max(...sizes.map(({ bytes }) => bytes / 1000)), 'KB', {
    atMost: 10_000,
  });
  report(`${ROUNDS} rounds: worker's memory at the end`, residentMb(workerPid), 'MB');
}

export default async function durabilityBench() {
  console.log('Durability: aborts, a flood of output, and a long run');
  await aborts();
  await flood('in lines', "yes 'a line of the kind that a chatty agent prints, over and over and over again'");
  await flood('in one line', "yes 'no newline ' | tr -d '\\n'");
  await longRun();
}
