import { ownService } from '../test/support/own-service.js';
import { backlog, independent, OWN_FILE, PASS } from '../test/workflows/batch/backlog.js';
import { report, residentMb, timed } from './measure.js';
import { executionsOf } from './runs.js';

const AT_ONCE = 8;
const CALL_S = 5;

/** `BENCH_BATCH=8` or `BENCH_BACKLOG=10,60` tries other sizes. */
function sizesFrom(variable: string, usual: number[]): number[] {
  const sizes = process.env[variable] ? process.env[variable].split(',').map(Number) : usual;
  if (sizes.length === usual.length && sizes.every((size) => Number.isInteger(size) && size > 0)) return sizes;
  throw new Error(`${variable} must look like ${usual.join(',')}.`);
}

/** Times one batch on a warm service of its own, and checks that every issue was done exactly once. */
async function measure(size: number, script = {}) {
  const service = ownService();
  try {
    const batchOf = (count, script) =>
      backlog(independent(count), { root: service.root, script, config: { concurrency: AT_ONCE } });
    await batchOf(2, {}).json(['batch']);
    const box = batchOf(size, script);
    let peakMb = 0;
    const { pid } = service.living('worker');
    const sample = () => {
      peakMb = Math.max(peakMb, residentMb(pid));
    };
    const sampling = setInterval(sample, 1000).unref();
    const batch = box.json(['batch']);
    const wall = await timed(() => batch);
    clearInterval(sampling);
    sample();
    const { run, results } = await batch;
    const done = results.filter(({ status }) => status === 'completed').map(({ issue }) => issue);
    const counts = [new Set(done).size, box.rows().length, box.calls().length / 2];
    if (counts.some((count) => count !== size)) throw new Error(`Of ${size}, completed, rows, call pairs: ${counts}`);
    return { wall, peakMb, continued: (await executionsOf(box, run)).length - 1 };
  } finally {
    await service.remove();
  }
}

export async function batchBench() {
  const [size] = sizesFrom('BENCH_BATCH', [16]);
  console.log(`A batch: ${size} local issues, ${AT_ONCE} at once, two agent calls of ${CALL_S} s each`);
  const sleepMs = CALL_S * 1000;
  const { wall } = await measure(size, { implement: { ...OWN_FILE, sleepMs }, review: { ...PASS, sleepMs } });
  const ideal = Math.ceil(size / AT_ONCE) * 2 * CALL_S;
  report('wall time, service warm', wall, 's');
  report(`wall time over the ideal ${ideal} s`, wall / ideal, 'x', { atMost: 1.3 });
}

export async function backlogBench() {
  const [few, many] = sizesFrom('BENCH_BACKLOG', [50, 500]);
  console.log(`A backlog: ${few} and ${many} local issues, ${AT_ONCE} at once, instant agents`);
  const [small, large] = [await measure(few), await measure(many)];
  report(`time per issue, of ${few}`, small.wall / few, 's');
  report(`time per issue, of ${many}`, large.wall / many, 's');
  report('the second over the first', large.wall / many / (small.wall / few), 'x', { atMost: 1.2 });
  report("the worker's peak memory", large.peakMb, 'MB', { atMost: 1000 });
  report('continued as new, with no issue lost or repeated', large.continued, 'times', { atLeast: 1 });
}
