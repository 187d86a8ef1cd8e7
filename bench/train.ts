import { hasGitea, startGitea } from '../test/adapters/platforms/gitea/server.js';
import { until } from '../test/support/owner.js';
import { OWN_FILE } from '../test/workflows/batch/backlog.js';
import { onGitea, onGitHub, project } from '../test/workflows/train/forges.js';
import { report, withContext } from './measure.js';

const CHANGES = 8;
const CI_S = Number(process.env.BENCH_CI_S ?? 30);
const RED = 4;
const has = ({ files }, id) => files.includes(`done-${id}.txt`);

/** When a job fails. No fixer can mend that, so the red change stays red. */
const CASES = [
  { name: 'all green', fails: () => false, landing: CHANGES, atMost: 4 },
  { name: 'one red by itself', fails: (job) => has(job, RED), landing: CHANGES - 1, atMost: 5 },
  {
    name: 'one red only with others',
    fails: (job) => has(job, RED) && job.files.filter((file) => file.startsWith('done-')).length > 1,
    landing: CHANGES - 1,
    atMost: 5,
  },
];

/** From when all the changes are pushed until the last has landed, in CI durations. */
function measure(forge, { fails, landing }) {
  return withContext(async (context) => {
    const config = { timeouts: { ciPoll: `${CI_S * 50}ms` } };
    const { box, ci, untried } = await project(forge, context, CHANGES, { config, script: { fix: OWN_FILE } });
    const opened = () => new Set(ci.jobs().map(({ branch }) => branch)).size > CHANGES;
    let readyAt = Number.POSITIVE_INFINITY;
    // First jobs end a little apart, so that the red change does not lead the train.
    const lateMs = ({ branch, ahead }) => (ahead === 1 ? Number(branch.slice(-1)) * 100 : 0);
    ci.isDue = (job) => performance.now() >= Math.max(job.startedAt, readyAt) + CI_S * 1000 + lateMs(job);
    ci.passes = (job) => !fails(job);
    const { run } = await box.json(['batch', '--detach']);
    await until(opened);
    readyAt = performance.now();
    for (let count = 1; count <= landing; count++)
      await until(
        () => ci.jobs().filter(({ branch }) => branch === 'main').length > count || ci.landed().length >= count,
      );
    const durations = (performance.now() - readyAt) / 1000 / CI_S;
    await box.cli(['abort', run]);
    const others = box.calls().filter(({ issue }) => landing === CHANGES || issue !== String(RED));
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
