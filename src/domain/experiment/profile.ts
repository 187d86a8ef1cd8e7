import { type Duel, figureOf, type Side, tracksAfter } from './duel.js';
import { type Track, trackOf, wobblesIn } from './noise.js';
import type { Metric, Reading } from './research.js';
import { median } from './statistics.js';

/** What is known of one commit's metric, and of the resources that its evaluator reports. */
export interface Profile extends Track {
  resources: Record<string, Track>;
  /** After a tie under noise: the last commit that did not win by one, which further ties must match too. */
  anchor?: string;
}

export type Readings = Record<Side, Reading[]>;

/** Of an evaluator's other numbers, these are the ones of which less is surely better. */
const RESOURCE =
  /mem|v?ram(_|$)|rss|heap|bytes|size|time|seconds|latency|cpu|cost|alloc|(^|_)([kmg]i?b|[mnu]?s|tokens|usd)$/i;
const RATE = /per|rate|speed|throughput|batch|free|avail|stamp/i;

export function signOf({ direction }: Metric): number {
  return direction === 'maximize' ? 1 : -1;
}

const valuesOf = (readings: Reading[]) => readings.map(({ value }) => value);
const amountsOf = (readings: Reading[], name: string, missing = 0) =>
  readings.map(({ others }) => others[name] ?? missing);

function resourcesIn(readings: Reading[]): string[] {
  return Object.keys(readings[0]?.others ?? {}).filter(
    (name) => RESOURCE.test(name) && !RATE.test(name) && readings.every(({ others }) => name in others),
  );
}

function firstTrack(values: number[]): Track {
  const middle = median(values);
  const distances = values.map((value) => Math.abs(value - middle));
  const furthest = distances.indexOf(Math.max(...distances));
  // Between two others, an outlier would spoil both of the few wobbles there are.
  return trackOf(middle, wobblesIn([...values.toSpliced(furthest, 1), values[furthest] ?? middle]));
}

/** From readings of one version alone. */
export function profileOf(readings: Reading[]): Profile {
  const resources = resourcesIn(readings).map((name) => [name, firstTrack(amountsOf(readings, name))]);
  return { ...firstTrack(valuesOf(readings)), resources: Object.fromEntries(resources) };
}

export function duelOf(metric: Metric, known: Track, { best, candidate }: Readings): Duel {
  return { known, sign: signOf(metric), best: valuesOf(best), candidate: valuesOf(candidate) };
}

/** A reading that leaves the resource out shows no saving. */
export function resourceDuel(name: string, known: Track, { best, candidate }: Readings): Duel {
  return {
    known,
    sign: -1,
    best: amountsOf(best, name, known.mean),
    candidate: amountsOf(candidate, name, known.mean),
  };
}

/** Of both versions after a duel, given the candidate's figure. */
export function profilesAfter(
  metric: Metric,
  before: Profile,
  readings: Readings,
  figure: number,
): Record<Side, Profile> {
  const tracks = tracksAfter(duelOf(metric, before, readings), figure);
  const best = { ...before, ...tracks.best, resources: { ...before.resources } };
  const candidate = { ...profileOf(readings.candidate), ...tracks.candidate };
  for (const [name, known] of Object.entries(before.resources)) {
    if (!Object.hasOwn(candidate.resources, name)) continue;
    const duel = resourceDuel(name, known, readings);
    const after = tracksAfter(duel, figureOf(duel));
    best.resources[name] = after.best;
    candidate.resources[name] = after.candidate;
  }
  return { best, candidate };
}
