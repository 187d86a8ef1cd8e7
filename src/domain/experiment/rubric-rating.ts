// A version's rating by a rubric. What the logs and the agents are told of it comes from the open cases alone.

import type { ExperimentRequest } from './lab.js';
import { profileOf } from './profile.js';
import type { Rating } from './rating.js';
import type { Rubric } from './research.js';
import { splitOf } from './rubric-cases.js';
import { isTargetMet } from './rubric-keep.js';
import type { RubricRule } from './rubric-plan.js';
import { type RubricRating, scoreOf, type Tallies } from './rubric-readings.js';
import { verdictOf } from './rubric-score.js';

/** A candidate that has met a veto scores nothing, however many cases were left unread. */
export function shownOf(rubric: Rubric, tallies: Tallies) {
  const metric = scoreOf(rubric.combine, tallies, splitOf(rubric).open);
  return { metric, verdict: verdictOf(metric) };
}

export function ratingBy(rule: RubricRule, readings: RubricRating): Omit<Rating, 'holdout' | 'units'> {
  const { metric, verdict } = shownOf(rule.rubric, readings.tallies);
  return {
    best: profileOf([{ value: metric, pass: null, others: {} }]),
    targetMet: isTargetMet(rule, readings.tallies),
    feedback: [`The verdict on it is ${verdict}.`],
    rubric: readings,
  };
}

/** The first agent produces, and the last judges. */
export function readersOf({ settings: { agents } }: ExperimentRequest): string {
  return JSON.stringify([agents[0], agents.at(-1)].map((agent) => [agent?.name, agent?.model]));
}
