import { hasGitea, startGitea } from '../test/adapters/platforms/gitea/server.js';
import { until } from '../test/support/owner.js';
import { OWN_FILE } from '../test/workflows/batch/backlog.js';
import { onGitea, onGitHub, project } from '../test/workflows/train/forges.js';
import { report, withContext } from './measure.js';

const CHANGES = 8;
const CI_S = Number(process.env.BENCH_CI_S ?? 30);
const has = ({ files }, id) => files.includes(`done-${id}.txt`);
const isStacked = ({ files }) => files.filter((file) => file.startsWith('done-')).length > 1;
/** Changes join the train in any order. A failure costs the most right behind the front, where all the rest stand on it. */
const firstStacked = (jobs) => jobs.find(isStacked)?.branch.at(-1);

/** `redOf` names the red change's issue, and `failsIn` the jobs that it spoils. No fixer can mend that, so it stays red. */
const CASES = [
  { name: 'all green', redOf: () => undefined, landing: CHANGES, atMost: 4 },
  { name: 'one red by itself', redOf: () => '4', landing: CHANGES - 1, atMost: 5 },
  { name: 'one red only with others', redOf: firstStacked, failsIn: isStacked, landing: CHANGES - 1, atMost: 5 },
];

/** From when all the changes are pushed until the last has landed, in CI durations. */
function measure(forge, { redOf, failsIn = () => true, landing }) {
  return withContext(async (context) => {
    const config = { timeouts: { ciPoll: `${CI_S * 50}ms` } };
    const { box, ci, untried } = await project(forge, context, CHANGES, { config, script: { fix: OWN_FILE } });
    const opened = () => new Set(ci.jobs().map(({ branch }) => branch)).size > CHANGES;
    let readyAt = Number.POSITIVE_INFINITY;
    ci.isDue = (job) => performance.now() >= Math.max(job.startedAt, readyAt) + CI_S * 1000;
    ci.passes = (job) => !(has(job, redOf(ci.jobs())) && failsIn(job));
    const { run } = await box.json(['batch', '--detach']);
    await until(opened);
    readyAt = performance.now();
    for (let count = 1; count <= landing; count++)
      await until(
        () => ci.jobs().filter(({ branch }) => branch === 'main').length > count || ci.landed().length >= count,
        CI_S * 1000 * CHANGES,
      );
    const durations = (performance.now() - readyAt) / 1000 / CI_S;
    await box.cli(['abort', run]);
    const others = box.calls().filter(({ issue }) => issue !== redOf(ci.jobs()));
    if (untried().length > 0) throw new Error(`These landed untried: ${untried()}`);
    if (others.length !== landing * 2) throw new Error(`${landing} sound changes cost ${others.length} calls.`);
    return durations;
  });
}

export default async function train() {
  if (!hasGitea) throw new Error('This benchmark needs gitea on the PATH.');
  const gitea = await startGitea();
  try {
    for (const [name, forge] of Object.entries({ 'the GitHub fake': onGitHub, Gitea: onGitea(gitea) })) {
      console.log(`A merge train on ${name}: ${CHANGES} ready changes, and CI of ${CI_S} s`);
      for (const each of CASES) report(each.name, await measure(forge, each), 'CI durations', { atMost: each.atMost });
    }
  } finally {
    await gitea.stop();
  }
}
