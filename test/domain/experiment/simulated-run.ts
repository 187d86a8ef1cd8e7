import { measureGain } from '../../../src/domain/experiment/final-measurement.js';
import type { Inquiry } from '../../../src/domain/experiment/inquiry.js';
import {
  type KeepRule,
  measureBaseline,
  type Weighing,
  weighChange,
  weighOnHoldout,
} from '../../../src/domain/experiment/keep.js';
import { profileOf } from '../../../src/domain/experiment/profile.js';
import type { Reading } from '../../../src/domain/experiment/research.js';

/** Turns a version's true value into a reading. It is also told how many runs came before. */
export type Evaluator = (truth: number, run: number) => number | Partial<Reading>;

/** The product's rules, driven as the workflow drives them. A version is its true value, and so is its commit. */
export function simulatedRun(rule: KeepRule, evaluate: Evaluator, baseline = 100) {
  let runs = 0;
  function answer<Version, Conclusion>(inquiry: Inquiry<Version, Conclusion>, truthOf: (version: Version) => number) {
    let step = inquiry.next();
    while (!step.done) {
      const truth = truthOf(step.value);
      const said = evaluate(truth, runs++);
      const reading = typeof said === 'number' ? { value: said } : said;
      step = inquiry.next({ value: truth, pass: null, others: {}, ...reading });
    }
    return step.value;
  }
  const first = profileOf(answer(measureBaseline(rule), () => baseline));
  const best = { truth: baseline, profile: first };
  const truths = (candidate: number) => (version: string) =>
    version === 'candidate' ? candidate : version === 'best' ? best.truth : Number(best.profile.anchor);
  const settle = (isKept: boolean, truth: number, { profiles }: Pick<Weighing, 'profiles'>) =>
    Object.assign(best, isKept ? { truth, profile: profiles.candidate } : { profile: profiles.best });
  return {
    best,
    runs: () => runs,
    weigh(candidate: number, netLines = 0) {
      const standing = { commit: String(best.truth), profile: best.profile };
      const outcome = answer(weighChange(rule, standing, netLines), truths(candidate));
      settle(outcome.kind === 'keep', candidate, outcome);
      return outcome;
    },
    /** With this evaluator as the holdout. */
    refuses(candidate: number) {
      const outcome = answer(weighOnHoldout(rule, best.profile), truths(candidate));
      settle(!outcome.isLoss, candidate, outcome);
      return outcome.isLoss;
    },
    confirm: () =>
      answer(measureGain(rule, { baseline: first.mean, best: best.profile }, { baseline: [], best: [] }), (version) =>
        version === 'best' ? best.truth : baseline,
      ),
  };
}
