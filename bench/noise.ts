import { randomLcg } from 'd3-random';
import { simulatedRun } from '../test/domain/experiment/simulated-run.js';
import { research } from '../test/workflows/experiment/research.js';
import { MACHINES, type Machine, normal, RECORDED, ROUGH_MACHINES } from './machines.js';
import { report } from './measure.js';

const TRIALS = 1500;
const LONG_RUNS = 200;
const CHANGES_PER_RUN = 30;
const RULE = research();

type Run = ReturnType<typeof simulatedRun>;

/** Counts how often something came out true, and what that cost. */
function tally() {
  const sums = { tried: 0, hits: 0, runs: 0, most: 0 };
  return {
    add(run: Run, attempt: () => boolean) {
      const before = run.runs();
      sums.hits += Number(attempt());
      sums.tried++;
      sums.runs += run.runs() - before;
      sums.most = Math.max(sums.most, run.runs() - before);
    },
    percent: () => (100 * sums.hits) / sums.tried,
    cost: () => sums.runs / sums.tried,
    most: () => sums.most,
  };
}

function starter(machine: Machine, digits?: number): () => Run {
  const random = randomLcg(0.5);
  return () => {
    const factor = machine(random);
    const rounded = (value: number) => (digits === undefined ? value : Number(value.toFixed(digits)));
    return simulatedRun(RULE, (truth) => rounded(truth * factor()));
  };
}

const keeps = (run: Run, factor: number) => () => run.weigh(run.best.truth * factor).kind === 'keep';

const covers = (run: Run) => () => {
  const { percent } = run.confirm();
  const truth = 100 - run.best.truth;
  return percent !== null && percent.low <= truth && truth <= percent.high;
};

/** A run's first change is judged with the least known of the noise, so it is counted apart from those of long runs. */
function simulate(machine: Machine) {
  const start = starter(machine);
  const first = { empty: tally(), gain: tally(), covered: tally() };
  const long = { empty: tally(), gain: tally(), covered: tally() };
  const other = { small: tally(), large: tally(), neutral: tally(), loss: tally() };
  for (let trial = 0; trial < TRIALS; trial++) {
    const [idle, gaining, small, large, neutral, losing] = Array.from({ length: 6 }, start);
    first.empty.add(idle, keeps(idle, 1));
    first.gain.add(gaining, keeps(gaining, 0.9));
    first.covered.add(gaining, covers(gaining));
    other.small.add(small, keeps(small, 0.95));
    other.large.add(large, keeps(large, 0.8));
    other.neutral.add(neutral, () => neutral.refuses(100));
    other.loss.add(losing, () => losing.refuses(110));
  }
  for (let count = 0; count < LONG_RUNS; count++) {
    const run = start();
    for (let change = 1; change <= CHANGES_PER_RUN; change++) {
      if (change % 10 === 0) long.gain.add(run, keeps(run, 0.9));
      else long.empty.add(run, keeps(run, 1));
    }
    long.covered.add(run, covers(run));
  }
  return { first, long, ...other };
}

function reportOn(name: string, machine: Machine, hasThreePercent: boolean) {
  console.log(`The keep rule, on noise that is ${name}`);
  const { first, long, small, large, neutral, loss } = simulate(machine);
  const power = hasThreePercent ? { atLeast: 95 } : {};
  const line = (what: string, counted: ReturnType<typeof tally>, limit = {}) =>
    report(`${what} (${counted.cost().toFixed(1)} runs)`, counted.percent(), '%', limit);
  for (const [when, { empty, gain, covered }] of Object.entries({ 'first change': first, 'long run': long })) {
    line(`${when}: empty changes kept`, empty, { atMost: 1 });
    line(`${when}: 10% gains kept`, gain, power);
    line(`${when}: intervals that cover`, covered, { atLeast: 90 });
  }
  line('5% gains kept', small);
  line('20% gains kept', large);
  line('holdout: neutral changes refused', neutral, { atMost: 2 });
  line('holdout: 10% losses refused', loss);
}

function reportOnQuietEvaluators() {
  console.log('The keep rule, on quiet and coarse evaluators');
  for (const [name, digits] of Object.entries({ 'all digits': undefined, 'one decimal': 1 })) {
    const [start, covered] = [starter(normal(0.001), digits), tally()];
    const runs = Array.from({ length: TRIALS }, () => {
      const run = start();
      covered.add(run, () => keeps(run, 0.8)() && covers(run)());
      return run.runs();
    });
    report(`20% gain at 0.1%, ${name}: most runs in all`, Math.max(...runs), '', { atMost: 7 });
    report(`20% gain at 0.1%, ${name}: kept and covered`, covered.percent(), '%', { atLeast: 90 });
  }
  const [coarse, ticks] = [starter(normal(0.004), 0), tally()];
  for (let count = 0; count < LONG_RUNS; count++) {
    const run = coarse();
    for (let change = 0; change < CHANGES_PER_RUN; change++) ticks.add(run, keeps(run, 1));
  }
  report('a timer that mostly repeats: empty changes kept', ticks.percent(), '%', { atMost: 1 });
  const [exact, later] = [starter(normal(0))(), tally()];
  exact.weigh(100);
  for (let change = 1; change <= CHANGES_PER_RUN; change++) later.add(exact, keeps(exact, change % 10 === 0 ? 0.9 : 1));
  report('no noise: most runs for a change after the first', later.most(), '', { atMost: 1 });
}

export default function noiseBench() {
  for (const [name, machine] of Object.entries(MACHINES)) reportOn(name, machine, true);
  for (const [name, machine] of Object.entries(ROUGH_MACHINES)) reportOn(name, machine, false);
  report(`spread of the ${RECORDED.count} timings`, 100 * RECORDED.overall, '%');
  report('their spread between neighbours', 100 * RECORDED.local, '%');
  reportOnQuietEvaluators();
}
