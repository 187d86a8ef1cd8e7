import type { Habits } from './output-signs.js';
import type { Profile } from './profile.js';
import type { Units } from './research.js';
import type { RubricRating } from './rubric-readings.js';

/** What is known of one version's score. It is bounded, since the best version's is published with every iteration. */
export interface Rating {
  best: Profile;
  holdout: Profile | null;
  /** The baseline's, in which every later reading is taken. */
  units?: { evaluator: Units; holdout: Units };
  /** What the baseline printed that would fail a change, were it new. */
  habits?: { evaluator?: Habits; holdout?: Habits };
  /** The evaluator said `pass: true` of the baseline. */
  baselinePasses?: boolean;
  targetMet: boolean;
  /** The rubric's verdict. */
  feedback: string[];
  /** Covers the held-out cases too, so nothing of it is for a prompt. */
  rubric?: RubricRating;
}

export interface Version {
  commit: string;
  rating: Rating;
}

/** The rating alone, of something that holds more. */
export function ratingOf({
  best,
  holdout,
  units,
  habits,
  baselinePasses,
  targetMet,
  feedback,
  rubric,
}: Rating): Rating {
  return { best, holdout, units, habits, baselinePasses, targetMet, feedback, rubric };
}
