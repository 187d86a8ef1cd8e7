// Drives the product's rule for rubrics with simulated judges, and counts the calls that a run would pay for.
import { randomLcg } from 'd3-random';
import { decideAll, decideOpen } from '../src/domain/experiment/rubric-keep.js';
import { baselineAsks, finalAsks, finalGain } from '../src/domain/experiment/rubric-plan.js';
import { pooled, UNREAD, withReading } from '../src/domain/experiment/rubric-readings.js';
import { research } from '../test/workflows/experiment/research.js';
import { report } from './measure.js';

const RUNS = 2000;
const CHECKS = 4;

/** A reader score is off by up to `wobble` points, and each check is answered wrongly with the chance `flips`. */
const JUDGES = {
  steady: { wobble: 0, flips: 0 },
  'scores off by 1, 2% of checks flipped': { wobble: 1, flips: 0.02 },
  'scores off by 2, 5% of checks flipped': { wobble: 2, flips: 0.05 },
};

/** A case's true quality: how many checks it passes, and its reader score. */
const [WEAK, FAIR, GOOD] = [
  { passes: 0, reader: 3 },
  { passes: 2, reader: 5 },
  { passes: 4, reader: 8 },
];

function simulatedRun(judge, random) {
  const rubric = {
    cases: Array.from({ length: 2 }, (_, index) => ({ name: `case ${index + 1}`, input: 'x' })),
    checks: Array.from({ length: CHECKS }, (_, index) => ({ id: index + 1, text: '?', command: null, veto: false })),
    readerQuestions: ['?'],
    combine: 'mean',
  };
  const rule = { ...research({ metric: { name: 'score', direction: 'maximize', target: null } }), rubric };
  const run = { calls: 0, standing: UNREAD, baseline: [], best: [] };
  const read = ({ passes, reader }) => {
    run.calls += 2;
    const score = reader + Math.floor(random() * (2 * judge.wobble + 1)) - judge.wobble;
    return {
      checks: rubric.checks.map(({ id }) => ({ id, passed: id <= passes !== random() < judge.flips, evidence: '' })),
      readerScores: [Math.min(10, Math.max(1, score))],
    };
  };
  const fill = (sheets, versions, next) => {
    for (let asks = next(sheets); asks?.length > 0; asks = next(sheets))
      for (const { side, index } of asks)
        sheets[side] = withReading(rubric, sheets[side], index, read(versions[side][index]));
    return sheets;
  };
  const blank = () => ({ rival: [], candidate: [], noise: UNREAD.noise });
  return Object.assign(run, {
    start(version) {
      const { candidate } = fill(blank(), { candidate: version }, (sheets) => baselineAsks(rule, sheets));
      Object.assign(run, { standing: { ...UNREAD, tallies: candidate }, baseline: version, best: version });
    },
    keeps(version) {
      const sheets = { rival: run.standing.tallies, candidate: [], noise: run.standing.noise, netLines: 1 };
      const isKept = [decideOpen, decideAll].every((decide) => {
        fill(sheets, { rival: run.best, candidate: version }, () => decide(rule, sheets).asks);
        return decide(rule, sheets).kind === 'keep';
      });
      const [tallies, other] = isKept ? [sheets.candidate, sheets.rival] : [sheets.rival, sheets.candidate];
      run.standing = { tallies, noise: pooled(sheets.noise, other) };
      if (isKept) run.best = version;
      // The proposal, and the audit.
      run.calls += isKept ? 2 : 1;
      return isKept;
    },
    confirm() {
      const versions = { rival: run.baseline, candidate: run.best };
      const fresh = fill(blank(), versions, (sheets) => finalAsks(rule, sheets, run.standing));
      return finalGain(rule, fresh, run.standing);
    },
  });
}

/** What the judge gives a version on average. */
function meanScore({ flips }, [{ passes, reader }]): number {
  return (0.6 * (passes * (1 - flips) + (CHECKS - passes) * flips)) / CHECKS + 0.04 * reader;
}

const mean = (values) => values.reduce((total, value) => total + Number(value), 0) / values.length;

function bench(name: string, judge) {
  console.log(`Rubrics, ${RUNS} seeded runs on two cases. The judge: ${name}`);
  const random = randomLcg(0.5);
  const runs = (start, play) =>
    Array.from({ length: RUNS }, () => {
      const run = simulatedRun(judge, random);
      run.start([start, start]);
      return play(run);
    });
  const gains = runs(WEAK, (run) => {
    const kept = [run.keeps([FAIR, FAIR]), run.keeps([GOOD, GOOD])];
    const { low, high } = run.confirm().amount;
    const truth = meanScore(judge, run.best) - meanScore(judge, run.baseline);
    return { kept: mean(kept), calls: run.calls, isCovered: low - 1e-9 <= truth && truth <= high + 1e-9 };
  });
  const calls = gains.map((run) => run.calls);
  report('two obvious gains: calls on average', mean(calls), '', { atMost: 40 });
  report('two obvious gains: most calls', Math.max(...calls), '');
  report('two obvious gains: runs within 40 calls', 100 * mean(calls.map((count) => count <= 40)), '%', {
    atLeast: 95,
  });
  report('obvious gains kept', 100 * mean(gains.map(({ kept }) => kept)), '%', { atLeast: 95 });
  report('intervals that cover the truth', 100 * mean(gains.map(({ isCovered }) => isCovered)), '%', { atLeast: 90 });

  const empties = runs(FAIR, (run) => {
    const before = run.calls;
    return { kept: mean(Array.from({ length: 10 }, () => run.keeps([FAIR, FAIR]))), calls: (run.calls - before) / 10 };
  });
  report('empty changes kept, of ten in a row', 100 * mean(empties.map(({ kept }) => kept)), '%', { atMost: 1 });
  report('calls for an empty change', mean(empties.map((run) => run.calls)), '');
  const fitted = (version) => 100 * mean(runs(WEAK, (run) => run.keeps(version)));
  report('changes fitted to the open case kept', fitted([GOOD, WEAK]), '%', { atMost: 2 });
  report('changes fitted to the held-out case kept', fitted([WEAK, GOOD]), '%', { atMost: 2 });
  const modest = { ...FAIR, passes: 3 };
  report('gains of one check kept', 100 * mean(runs(FAIR, (run) => run.keeps([modest, modest]))), '%');
}

export default function rubricBench() {
  for (const [name, judge] of Object.entries(JUDGES)) bench(name, judge);
}
