import type { Profile } from './keep.js';
import type { Units } from './research.js';

/** What is known of one version's score. It is bounded, since the best version's is published with every iteration. */
export interface Standing {
  best: Profile;
  holdout: Profile | null;
  /** The baseline's, in which every later reading is taken. */
  units?: { evaluator: Units; holdout: Units };
  /** The evaluator said `pass: true` of the baseline. */
  baselinePasses?: boolean;
  targetMet: boolean;
  /** The rubric's verdict, and its failed checks. */
  feedback: string[];
}

export interface Version {
  commit: string;
  standing: Standing;
}

/** The standing alone, of something that holds more. */
export function standingOf({ best, holdout, units, baselinePasses, targetMet, feedback }: Standing): Standing {
  return { best, holdout, units, baselinePasses, targetMet, feedback };
}
