import type { Profile } from './profile.js';
import type { Units } from './research.js';
import type { RubricStanding } from './rubric-readings.js';

/** What is known of one version's score. It is bounded, since the best version's is published with every iteration. */
export interface Standing {
  best: Profile;
  holdout: Profile | null;
  /** The baseline's, in which every later reading is taken. */
  units?: { evaluator: Units; holdout: Units };
  /** The evaluator said `pass: true` of the baseline. */
  baselinePasses?: boolean;
  targetMet: boolean;
  /** The rubric's verdict. */
  feedback: string[];
  /** Covers the held-out cases too, so nothing of it is for a prompt. */
  rubric?: RubricStanding;
}

export interface Version {
  commit: string;
  standing: Standing;
}

/** The standing alone, of something that holds more. */
export function standingOf({ best, holdout, units, baselinePasses, targetMet, feedback, rubric }: Standing): Standing {
  return { best, holdout, units, baselinePasses, targetMet, feedback, rubric };
}
