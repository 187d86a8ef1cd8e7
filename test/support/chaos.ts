// Kills the worker, the server and the watcher while runs of the 72/82/88 scenario go on, and compares how each run ends
// with an undisturbed one. A command would start the service, so one is typed only while the service is whole.
// The seed fixes targets and delays; what they hit also depends on the machine's speed.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { runFolder } from '../../src/runs/folder.js';
import { waitUntil } from '../../src/system/wait.js';
import { kill, ownService } from './own-service.js';
import { ISSUE_FILE, sandbox } from './sandbox.js';
import { THREE_REVIEWS } from './scenario.js';

const PATIENCE_MS = 120_000;
const LAST_CALL = 6;
const [WORKER, SERVER, BOTH] = [['worker'], ['server'], ['worker', 'server']];

/** The blows of one burst follow each other so closely that they fall into the recovery from the one before. */
const BURSTS = [
  [BOTH, WORKER],
  [['server', 'watcher']],
  [WORKER, SERVER, WORKER],
  [BOTH],
  [WORKER],
  [SERVER, SERVER, BOTH],
  [BOTH, SERVER, BOTH],
];

/** When a burst begins, and within how many milliseconds of that its first blow falls. */
const MOMENTS = {
  'first steps': { hasCome: (run) => run.calls() === 0, withinMs: 600 },
  'mid-run': { hasCome: (run) => run.calls() > 0 && run.calls() < LAST_CALL, withinMs: 600 },
  'last steps': { hasCome: (run) => run.calls() === LAST_CALL, withinMs: 250 },
  'result row': { hasCome: (run) => run.hasRow(), withinMs: 20 },
};
const AIMS = ['first steps', 'mid-run', 'mid-run', 'mid-run', 'last steps', 'result row'];

export const isCounted = ({ target }) => target !== 'watcher';

export function seeded(seed) {
  let drawn = 0;
  return (below) => createHash('sha256').update(`${seed} ${drawn++}`).digest().readUInt32BE() % below;
}

async function until(condition) {
  if (!(await waitUntil(condition, PATIENCE_MS))) throw new Error(`This never came true: ${condition}`);
}

function outcomeOf(box, { status, score, rounds, agentCalls, commit }) {
  return {
    result: { status, score, rounds, agentCalls },
    tree: box.git('rev-parse', 'autoresearch/issue-010^{tree}'),
    commits: box.git('rev-list', 'main..autoresearch/issue-010').replace(commit, 'the reported one'),
    turns: box.turns(),
    rows: box.rows().length,
    blocks: box.read(ISSUE_FILE).match(/## autoresearch result/g)?.length,
    keptRefs: box.git('for-each-ref', 'refs/autoresearch/').split('\n').length,
    worktrees: box.git('worktree', 'list').split('\n').length,
    checkout: box.git('status', '--short', '--untracked-files=all', '--ignored'),
  };
}

export async function undisturbedOutcome() {
  const box = sandbox({ script: THREE_REVIEWS });
  return outcomeOf(box, await box.start());
}

/** Its user's first command is killed too, and typed again. From then on the run is known only by its files. */
async function startRun(service, killAfterMs) {
  const box = service.sandbox({ script: THREE_REVIEWS });
  const first = box.cli(['start', '10', '--detach']);
  const timer = setTimeout(() => first.kill('SIGKILL'), killAfterMs);
  const { signal } = await first.finally(() => clearTimeout(timer));
  const { exitCode, stderr } = signal ? await box.cli(['start', '10', '--detach']) : await first;
  if (exitCode !== 0) throw new Error(`${box.dir}: start ended with ${exitCode}: ${stderr}`);

  let folder = null;
  const findFolder = () => {
    const work = folder ? null : box.calls()[0]?.cwd;
    if (work) folder = runFolder(service.home, basename(dirname(work)));
    return folder;
  };
  const hasRow = () => existsSync(join(box.dir, '.autoresearch/results.tsv'));
  return {
    box,
    wasCutShort: Boolean(signal),
    hasRow,
    calls: () => box.calls().length,
    jobs: () => (findFolder() ? readdirSync(folder.jobs).length : 0),
    hasEnded: () => hasRow() && !(findFolder() && existsSync(folder.open)),
  };
}

async function problemsOf({ box }, expected) {
  const outcome = outcomeOf(box, await box.json(['status', '10']));
  return isDeepStrictEqual(outcome, expected) ? [] : [`${box.dir}: ${JSON.stringify(outcome)}`];
}

/**
 * One service, from a cold home, until it has lost `kills` workers and servers. `heals` are the seconds from a burst's
 * last blow until the service is whole, and `resumes` until every run has moved on.
 */
export async function chaos({ seed, kills: wanted, runsAtOnce, expected }) {
  const random = seeded(seed);
  const service = ownService();
  const [runs, kills, heals, resumes, problems] = [[], [], [], [], []];
  let open = [];
  const stillOpen = () => {
    open = open.filter((run) => !run.hasEnded());
    return open;
  };

  /** A run whose moment has passed unseen ends undisturbed, and the next is aimed at. */
  async function awaitMoment({ hasCome, withinMs }) {
    const giveUpAt = runs.length + 20;
    while (!stillOpen().some(hasCome)) {
      if (runs.length > giveUpAt) throw new Error(`No run was seen where ${hasCome}`);
      await until(() => stillOpen().length < runsAtOnce || open.some(hasCome));
      if (open.some(hasCome)) break;
      runs.push(await startRun(service, random(3000)));
      open.push(runs.at(-1));
    }
    await sleep(random(withinMs));
  }

  async function strike(blows, moment) {
    for (const [index, targets] of blows.entries()) {
      if (index > 0) await sleep(random(2500));
      let victims = [];
      await until(() => {
        victims = targets.map(service.living);
        return victims.every(Boolean);
      });
      await kill(...victims);
      kills.push(...targets.map((target) => ({ target, moment })));
    }
  }

  try {
    for (let burst = 0, aim = random(AIMS.length); kills.filter(isCounted).length < wanted; burst++) {
      const moment = AIMS[(aim + burst) % AIMS.length];
      await awaitMoment(MOMENTS[moment]);
      await strike(BURSTS[burst % BURSTS.length], moment);
      // The first job after a kill may have been in hand already; the second needs the server and the worker.
      const [killedAt, marks] = [performance.now(), stillOpen().map((run) => [run, run.jobs() + 2])];
      await until(service.isWhole);
      heals.push((performance.now() - killedAt) / 1000);
      await until(() => marks.every(([run, mark]) => run.hasEnded() || run.jobs() >= mark));
      resumes.push((performance.now() - killedAt) / 1000);
    }
    await until(() => stillOpen().length === 0);
    for (const run of runs) problems.push(...(await problemsOf(run, expected)));
    problems.push(...(await service.strays()).map(({ pid }) => `Process ${pid} is left.`));
    await runs[0].box.cli(['service', 'stop']);
    problems.push(...service.processes().map(({ pid }) => `Process ${pid} outlives the service.`));
  } catch (error) {
    problems.push(error.stack);
  }
  await service.killAll();
  if (problems.length === 0) await service.remove();
  else problems.push(`Seed ${seed}; its home and projects are kept in ${service.root}.`);
  const commandsKilled = runs.filter(({ wasCutShort }) => wasCutShort).length;
  return { runs: runs.length, commandsKilled, kills, heals, resumes, problems };
}
