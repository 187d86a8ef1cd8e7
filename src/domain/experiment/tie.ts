// A change that scores no better may still win, with less code or less of a resource.
import { isExact, type Side, summaryOf } from './duel.js';
import { type Inquiry, measureWhile, showsGain } from './inquiry.js';
import { duelOf, type Profile, type Readings, resourceDuel } from './profile.js';
import type { Research } from './research.js';

type Rule = Pick<Research, 'metric' | 'noiseRuns'>;

const PAIRS = 5;
/** In standard errors. Without it, half of all true ties would be lost. */
const ALLOWANCE = 0.5;
/** In units of the noise. Each resource is one more chance of a false keep, so more is asked of it than of the metric. */
const LEAST_SAVING = 1.5;

export function* isAsGood({ metric, noiseRuns }: Rule, best: Profile, readings: Readings): Inquiry<Side, boolean> {
  const duel = () => duelOf(metric, best, readings);
  const isOpen = () => {
    const { gains, sigma } = summaryOf(duel());
    const isHopeless = gains.length > 1 && Math.max(...gains) < -sigma;
    return !isHopeless && readings.best.length < Math.max(PAIRS, noiseRuns ?? 0);
  };
  yield* measureWhile(readings, () => noiseRuns !== 1 && !isExact(duel()) && isOpen());
  const { gain, standardError } = summaryOf(duel());
  return gain >= -ALLOWANCE * standardError;
}

/** The first resource of which the candidate surely needs less. */
export function* savingOf(rule: Rule, best: Profile, readings: Readings): Inquiry<Side, string | null> {
  for (const [name, known] of Object.entries(best.resources)) {
    const duel = () => resourceDuel(name, known, readings);
    const demand = () => ({ least: LEAST_SAVING * summaryOf(duel()).sigma, pairs: PAIRS });
    if (summaryOf(duel()).gain > 0 && (yield* showsGain(rule, readings, duel, demand))) return name;
  }
  return null;
}

/** Each tie may hide a loss smaller than the noise. Matching one fixed version keeps such losses from adding up. */
export function* matchesAnchor(rule: Rule, best: Profile): Inquiry<'candidate' | 'anchor', boolean> {
  const inquiry = isAsGood(rule, best, { best: [], candidate: [yield 'candidate'] });
  let step = inquiry.next();
  while (!step.done) step = inquiry.next(yield step.value === 'best' ? 'anchor' : 'candidate');
  return step.value;
}
