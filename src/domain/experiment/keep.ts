// Whether a change is kept, by the keep policy.
import { type Duel, figureOf, isExact, type Side, summaryOf } from './duel.js';
import { type Inquiry, measureWhile, showsGain } from './inquiry.js';
import { duelOf, type Profile, profilesAfter, type Readings, signOf } from './profile.js';
import type { Metric, Reading, Research } from './research.js';
import { isAsGood, matchesAnchor, savingOf } from './tie.js';
import { isWithin, leastGain, targetIn } from './units.js';
import { judgeDuel } from './verdict.js';

export type KeepRule = Pick<Research, 'metric' | 'keepPolicy' | 'minDelta' | 'simplicity' | 'noiseRuns'>;

interface Decision {
  kind: 'keep' | 'discard';
  why: string;
  isTie?: boolean;
}

export interface Weighing extends Decision {
  /** What is now known of both. The candidate's figure is comparable with the best's. */
  profiles: Record<Side, Profile>;
  /** The candidate's. */
  readings: Reading[];
}

/** Two baseline readings this close are no outliers, and need no third to tell. */
const CLOSE = 0.01;
/** Under noise, passes must outnumber failures by this many, or the other way round. */
const LEAD = { toPass: 3, toFail: 2 };

/** The most that the baseline takes. */
export function baselineRuns({ noiseRuns }: Pick<Research, 'noiseRuns'>): number {
  return noiseRuns === 1 ? 1 : Math.max(3, noiseRuns ?? 3);
}

export function* measureBaseline(rule: KeepRule): Inquiry<'best', Reading[]> {
  const first = yield 'best';
  const readings = [first];
  while (readings.length < baselineRuns(rule)) {
    const next = yield 'best';
    readings.push(next);
    if (rule.noiseRuns === null && Math.abs(next.value - first.value) <= CLOSE * Math.abs(first.value)) break;
  }
  return readings;
}

export function gainOver(metric: Metric, best: number, value: number): number {
  return signOf(metric) * (value - best);
}

/** The research's own target decides; without one, the evaluator's `pass` does. */
function leadOfPasses(metric: Metric, readings: Reading[]): number {
  const target = targetIn(metric, readings[0]?.units);
  const passes = readings.filter(({ value, pass }) => (target ? isWithin(value, target) : pass === true));
  return 2 * passes.length - readings.length;
}

/** By most of the readings, so that no single one decides. */
export function meetsTarget(metric: Metric, readings: Reading[]): boolean {
  return leadOfPasses(metric, readings) > 0;
}

function isWorse(duel: Duel): boolean {
  const { gain, standardError } = summaryOf(duel);
  return gain < -3 * standardError;
}

function* decideByScore(rule: KeepRule, best: Profile, readings: Readings, netLines: number): Inquiry<Side, Decision> {
  const { metric, simplicity } = rule;
  const duel = () => duelOf(metric, best, readings);
  const least = leastGain(rule, best.mean, readings.candidate[0]?.units);
  if (yield* showsGain(rule, readings, duel, () => ({ least, pairs: 0 }))) {
    const isTiny = summaryOf(duel()).gain < (Math.abs(best.mean) * simplicity.percent) / 100;
    return isTiny && netLines >= simplicity.lines
      ? { kind: 'discard', why: `a tiny gain for ${netLines} more lines` }
      : { kind: 'keep', why: 'a real gain' };
  }
  if (!isWorse(duel())) {
    const saved = netLines < 0 ? 'code' : yield* savingOf(rule, best, readings);
    if (saved && (yield* isAsGood(rule, best, readings)))
      return { kind: 'keep', why: `as good, with less ${saved}`, isTie: true };
  }
  return { kind: 'discard', why: isWorse(duel()) ? 'worse than the best' : 'no real gain' };
}

/** The other policies ask only whether the target is met. Under `human_review`, a keep means that the person is asked. */
function* decideByTarget(rule: KeepRule, best: Profile, readings: Readings): Inquiry<Side, Decision> {
  const { metric, keepPolicy, noiseRuns } = rule;
  const duel = () => duelOf(metric, best, readings);
  const lead = () => leadOfPasses(metric, readings.candidate);
  let toPass = 1;
  if (noiseRuns !== 1 && (keepPolicy === 'pass_only' || lead() > 0)) {
    yield* measureWhile(readings, () => isExact(duel()) && judgeDuel(duel(), { least: 0, pairs: 0 }) === 'open');
    if (!isExact(duel())) toPass = Math.max(LEAD.toPass, noiseRuns ?? 0);
    while (toPass > 1 && lead() < toPass && lead() > -LEAD.toFail && readings.candidate.length < 3 * toPass)
      readings.candidate.push(yield 'candidate');
  }
  if (keepPolicy !== 'pass_only') return { kind: 'keep', why: keepPolicy };
  return lead() >= toPass ? { kind: 'keep', why: 'it passes' } : { kind: 'discard', why: 'it does not pass' };
}

/** `netLines` is the lines added less the lines removed. */
export function* weighChange(
  rule: KeepRule,
  { commit, profile: best }: { commit: string; profile: Profile },
  netLines: number,
): Inquiry<Side | 'anchor', Weighing> {
  const readings: Readings = { best: [], candidate: [yield 'candidate'] };
  const decision = yield* rule.keepPolicy === 'score_improvement'
    ? decideByScore(rule, best, readings, netLines)
    : decideByTarget(rule, best, readings);
  const duel = duelOf(rule.metric, best, readings);
  const weighing = {
    ...decision,
    readings: readings.candidate,
    profiles: profilesAfter(rule.metric, best, readings, figureOf(duel)),
  };
  if (!decision.isTie || isExact(duel) || rule.noiseRuns === 1) return weighing;
  if (best.anchor && !(yield* matchesAnchor(rule, best)))
    return { ...weighing, kind: 'discard', why: 'together with the ties before it, a loss' };
  // A tie's luck must not pass for progress.
  const candidate = { ...weighing.profiles.candidate, mean: best.mean, anchor: best.anchor ?? commit };
  return { ...weighing, profiles: { ...weighing.profiles, candidate } };
}

/** A holdout objects only to a loss that is as sure as a gain must be. */
export function* weighOnHoldout(
  rule: KeepRule,
  best: Profile,
): Inquiry<Side, Pick<Weighing, 'profiles'> & { isLoss: boolean }> {
  const readings: Readings = { best: [], candidate: [yield 'candidate'] };
  const duel = () => duelOf(rule.metric, best, readings);
  const reversed = () => ({ ...duel(), isReversed: true });
  const isLoss = yield* showsGain(rule, readings, reversed, () => ({ least: 0, pairs: 0 }));
  return { isLoss, profiles: profilesAfter(rule.metric, best, readings, figureOf(duel())) };
}
