import { randomLcg, randomNormal } from 'd3-random';
import { baselineRuns, decideKeep, pairsToMeasure, profileOf } from '../src/domain/experiment/keep.js';
import { research } from '../test/workflows/experiment/research.js';
import { report } from './measure.js';

const RUNS = 1000;
const CHANGES_PER_RUN = 30;
const RULE = research();

/** Each rule gets a baseline's true time, and returns a judge of changes by their true times. */
const RULES = {
  product(measure, start) {
    let best = profileOf(Array.from({ length: baselineRuns(RULE) }, () => measure(start)));
    return (current, changed) => {
      const evidence = { best, first: measure(changed), pairs: [], netLines: 0 };
      if (decideKeep(RULE, evidence).kind === 'measure-best') evidence.control = measure(current).value;
      while (decideKeep(RULE, evidence).kind === 'measure-pairs') {
        const pair = () => ({ best: measure(current), candidate: measure(changed) });
        evidence.pairs = Array.from({ length: pairsToMeasure(RULE) }, pair);
      }
      if (decideKeep(RULE, evidence).kind !== 'keep') return false;
      const fresh = evidence.pairs.map(({ candidate }) => candidate);
      best = profileOf(fresh.length > 0 ? fresh : [evidence.first], best);
      return true;
    };
  },
  record(measure, start) {
    let record = measure(start).value;
    return (_current, changed) => {
      const { value } = measure(changed);
      const isRecord = value < record;
      if (isRecord) record = value;
      return isRecord;
    };
  },
};

/** Runs of 30 changes. Every `period`th is a true gain of 10%, and the rest change nothing. */
function simulate(rule, noise: number, period: number) {
  const factor = randomNormal.source(randomLcg(0.5))(1, noise);
  const tally = { empty: { tried: 0, kept: 0, evaluations: 0 }, gain: { tried: 0, kept: 0, evaluations: 0 } };
  let evaluations = 0;
  const measure = (time: number) => {
    evaluations++;
    return { value: time * factor(), pass: null, others: {} };
  };
  for (let run = 0; run < RUNS; run++) {
    let time = 100;
    const keeps = rule(measure, time);
    for (let change = 1; change <= CHANGES_PER_RUN; change++) {
      const [kind, changed] = change % period === 0 ? [tally.gain, time * 0.9] : [tally.empty, time];
      evaluations = 0;
      const isKept = keeps(time, changed);
      if (isKept) time = changed;
      kind.tried++;
      kind.kept += Number(isKept);
      kind.evaluations += evaluations;
    }
  }
  return tally;
}

export default function noiseBench() {
  console.log(`The keep rule: ${RUNS} seeded runs of ${CHANGES_PER_RUN} changes at 3% noise; one in ten is a 10% gain`);
  const percent = ({ kept, tried }) => (100 * kept) / tried;
  const cost = (...kinds) =>
    kinds.reduce((sum, kind) => sum + kind.evaluations, 0) / kinds.reduce((sum, kind) => sum + kind.tried, 0);
  const ours = simulate(RULES.product, 0.03, 10);
  const records = simulate(RULES.record, 0.03, 10);
  const quiet = simulate(RULES.product, 0, 10);
  report('empty changes kept', percent(ours.empty), '%', { atMost: 1 });
  report('true gains kept', percent(ours.gain), '%', { atLeast: 95 });
  report('evaluations per iteration', cost(ours.empty, ours.gain), '');
  report('evaluations per iteration without noise', cost(quiet.empty, quiet.gain), '', { atMost: 1 });
  report('keeping every record: empty changes kept', percent(records.empty), '%');
  report('keeping every record: true gains kept', percent(records.gain), '%');
  report('keeping every record: evaluations per iteration', cost(records.empty, records.gain), '');
}
