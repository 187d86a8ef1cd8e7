import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import jStat from 'jstat';
import { living } from '../src/service/records.js';
import { listProcesses } from '../src/system/processes.js';
import { sandbox } from '../test/support/sandbox.js';
import { PROJECT, THREE_REVIEWS } from '../test/support/scenario.js';
import { report, residentMb, timed } from './measure.js';
import { expectEnd } from './runs.js';

const { median } = jStat;

const PAIRS = 7;
const END = { status: 'completed', agentCalls: 6 };
const scripts = { build: 'node --check src/add.js', lint: 'node --check test/add.test.js', test: 'node --test' };
const files = { ...PROJECT, 'package.json': JSON.stringify({ name: 'calc', scripts }) };

/**
 * The work that no tool can avoid: three rounds of gates, six agents that only start, and the build and the tests
 * for the baseline and for the fail-first run. The fixes change no test, so one of those serves all three rounds.
 */
function floor({ dir, env }) {
  const run = (command, ...args) => execFileSync(command, args, { cwd: dir, env, stdio: 'ignore' });
  for (let round = 0; round < 3; round++) for (const gate of Object.keys(scripts)) run('npm', 'run', gate);
  for (let evidence = 0; evidence < 2; evidence++) for (const gate of ['build', 'test']) run('npm', 'run', gate);
  for (let call = 0; call < 6; call++) run(process.execPath, '-e', '');
}

export default async function issueBench() {
  console.log('One issue: three scripted agents, reviews of 72, 82 and 88');
  const scenario = () => sandbox({ files, script: THREE_REVIEWS, config: { gates: undefined } });
  const first = scenario();
  await first.cli(['service', 'stop']);
  report('cold start of the service', await timed(() => first.json(['service', 'start'])), 's');
  const { serverPid, workerPid } = await first.json(['service', 'status']);
  await sleep(3000);
  const watcher = living({ dir: first.env.AUTORESEARCH_HOME }, 'watcher');
  const watching = listProcesses().flatMap(({ pid, group }) => (group === watcher.pid ? pid : []));
  report('idle memory, server, worker and watcher', residentMb(serverPid, workerPid, ...watching), 'MB', {
    atMost: 400,
  });
  report('  of that, the watcher', residentMb(...watching), 'MB');
  expectEnd(await first.start(), END);

  const pairs = [];
  for (let pair = 0; pair < PAIRS; pair++) {
    const box = scenario();
    const wall = await timed(async () => expectEnd(await box.start(), END));
    box.git('checkout', '-q', 'autoresearch/issue-010');
    pairs.push({ wall, floor: await timed(() => floor(box)) });
  }
  report('wall time, service warm', median(pairs.map(({ wall }) => wall)), 's');
  report('floor', median(pairs.map(({ floor }) => floor)), 's');
  report(`wall time over floor, median of ${PAIRS} pairs`, median(pairs.map(({ wall, floor }) => wall / floor)), 'x', {
    atMost: 1.4,
  });
  const bytes = first.calls().reduce((sum, { prompt }) => sum + Buffer.byteLength(prompt), 0);
  report('prompts in all', bytes / 1000, 'KB', { atMost: 36 });
}
