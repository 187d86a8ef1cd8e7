// Kills clients, the worker and the server while runs of the 72/82/88 scenario go on, and compares how each run ends
// with an undisturbed one. The seed fixes targets and delays; what they hit also depends on the machine's speed.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { identify, signal } from '../../src/system/processes.js';
import { waitUntil } from '../../src/system/wait.js';
import { ownService } from './own-service.js';
import { ISSUE_FILE, sandbox } from './sandbox.js';
import { THREE_REVIEWS } from './scenario.js';

export const TARGETS = ['client', 'worker', 'server'];
const PATIENCE_MS = 90_000;
const LAST_CALL = 6;

function seeded(seed) {
  let drawn = 0;
  return (below) => createHash('sha256').update(`${seed} ${drawn++}`).digest().readUInt32BE() % below;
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

/** A run and its user, who types the same command again whenever it has been killed. */
function startRun(service) {
  const box = service.sandbox({ script: THREE_REVIEWS });
  const run = { box, client: null, last: null, jobsDir: null, ended: null };
  run.ended = (async () => {
    for (;;) {
      const command = box.cli(['start', '10', '--json']);
      run.client = identify(command.pid);
      const last = await command;
      run.client = null;
      if (last.signal === 'SIGKILL' && !service.isOver) continue;
      run.last = last;
      return;
    }
  })();
  return run;
}

function jobsBegun(run) {
  const worktree = run.jobsDir ? null : run.box.calls()[0]?.cwd;
  if (worktree) run.jobsDir = join(dirname(worktree), 'jobs');
  return run.jobsDir ? readdirSync(run.jobsDir).length : 0;
}

/** When the kills of a burst begin, and within how many milliseconds of that the first falls. */
const MOMENTS = {
  'start-up': { hasCome: () => true, withinMs: 1500 },
  'mid-run': { hasCome: (run) => run.box.calls().length > 0, withinMs: 1500 },
  'last steps': { hasCome: (run) => run.box.calls().length === LAST_CALL, withinMs: 250 },
  'result row': { hasCome: (run) => existsSync(join(run.box.dir, '.autoresearch/results.tsv')), withinMs: 20 },
};

function problemsOf({ box, last }, expected) {
  if (last?.exitCode !== 0) return [`${box.dir}: start ended with ${last?.exitCode}: ${last?.stdout}\n${last?.stderr}`];
  const outcome = outcomeOf(box, JSON.parse(last.stdout));
  return isDeepStrictEqual(outcome, expected) ? [] : [`${box.dir}: ${JSON.stringify(outcome)}`];
}

/**
 * One service, from a cold home, with `runsAtOnce` runs going. Each of `bursts` is `{ moment, kills }`; the kills of one
 * burst follow each other so closely that they fall into the recovery from the one before.
 */
export async function chaos({ seed, bursts, runsAtOnce, expected }) {
  const random = seeded(seed);
  const service = { ...ownService(), isOver: false };
  const [runs, kills, resumes, problems] = [[], [], [], []];
  const open = () => runs.filter(({ last }) => !last);
  const until = async (what, condition) => {
    if (!(await waitUntil(condition, PATIENCE_MS))) throw new Error(`Gave up waiting for ${what}.`);
  };
  const topUp = () => {
    const failed = runs.find(({ last }) => last && last.exitCode !== 0);
    if (failed) throw new Error(problemsOf(failed, expected).join());
    while (open().length < runsAtOnce) runs.push(startRun(service));
    return open();
  };

  // Drawn without replacement, so that even a short series has every target.
  const deck = [];
  const nextTarget = () => {
    if (deck.length === 0) deck.push(...TARGETS);
    return deck.splice(random(deck.length), 1)[0];
  };

  async function kill(target, run) {
    const victim = () => (target === 'client' ? (run.client ?? topUp()[0].client) : service.living(target));
    await until(`a ${target} to kill`, () => {
      const id = topUp() && victim();
      if (id) signal(id, 'SIGKILL');
      return Boolean(id);
    });
  }

  try {
    for (const { moment, kills: count } of bursts) {
      const { hasCome, withinMs } = MOMENTS[moment];
      let aimedAt = null;
      await until(moment, () => {
        aimedAt = topUp().find(hasCome);
        return Boolean(aimedAt);
      });
      for (let index = 0; index < count; index++) {
        const target = nextTarget();
        await sleep(random(index === 0 ? withinMs : 1200));
        await kill(target, aimedAt);
        kills.push({ target, moment });
      }
      // The first job after a kill may have been in hand already; the second needs the server and the worker.
      const [killedAt, marks] = [performance.now(), open().map((run) => [run, jobsBegun(run) + 2])];
      await until('runs to resume', () => marks.every(([run, mark]) => run.last || jobsBegun(run) >= mark));
      resumes.push((performance.now() - killedAt) / 1000);
    }
    await until('runs to end', () => open().length === 0);
    problems.push(...runs.flatMap((run) => problemsOf(run, expected)));
    problems.push(...(await service.strays()).map(({ pid }) => `Process ${pid} is left.`));
    await runs[0].box.cli(['service', 'stop']);
    problems.push(...service.processes().map(({ pid }) => `Process ${pid} outlives the service.`));
  } catch (error) {
    problems.push(error.stack);
  }
  service.isOver = true;
  await service.killAll();
  if (problems.length === 0) await service.remove();
  else problems.push(`Seed ${seed}; its home and projects are kept in ${service.root}.`);
  return { runs: runs.length, kills, resumes, problems };
}
