import type { Gates } from '../evidence/gate.js';
import type { Usage } from '../run/agent-reply.js';

export type KeepPolicy = 'score_improvement' | 'pass_only' | 'always_keep' | 'human_review';

export interface Bound {
  comparison: '<' | '<=' | '>' | '>=';
  value: number;
  /** As the owner wrote it. Readings may be in another. */
  unit?: string;
}

export interface Metric {
  name: string;
  direction: 'minimize' | 'maximize';
  target: Bound | null;
}

/** A bound on another number that the evaluator prints. */
export interface Limit extends Bound {
  name: string;
}

export interface Check {
  /** From 1, over checks and vetoes together. */
  id: number;
  /** A yes/no question. For a veto, yes means that the bad thing is there. */
  text: string;
  /** Decides it instead of the judge. It gets the output on stdin, and exit 0 means that the output is fine. */
  command: string | null;
  veto: boolean;
}

export interface Rubric {
  /** From the top of the repository. */
  path: string;
  /** `heldOut` is the owner's mark. `splitOf` says which cases are held out. */
  cases: { name: string; input: string; heldOut?: true }[];
  checks: Check[];
  /** Each answered from 1 to 10. */
  readerQuestions: string[];
  combine: 'mean' | 'min';
}

/** `research.md` and its flags, resolved and checked. It enters history. */
export interface Research {
  /** Names the branches and the run: lower-case letters, digits and hyphens. */
  tag: string;
  /** From the top of the repository, `.` for the top itself. Commands run there, and the logs are written there. */
  dir: string;
  /** From the top of the repository; null when flags say it all. */
  file: string | null;
  goal: string;
  /** With a rubric: `score`, maximize, and by default the target `>= 0.8`. */
  metric: Metric;
  scorer: { kind: 'command'; command: string } | { kind: 'rubric'; rubric: Rubric };
  /** Paths or globs, from the top of the repository. */
  allowed: string[];
  forbidden: string[];
  /** Prose and asides: told to the agent, never run or enforced. */
  advice: string[];
  guard: string | null;
  /** With no `guard`, the project's own gates stand in for it, unless the owner has said `none`. */
  guardsByGates: boolean;
  /** Those gates, as found when the run starts. They run at the top of the repository. */
  gates?: Gates;
  limits: Limit[];
  holdout: string | null;
  /** Paths or globs that the owner has named as the holdout's, from the top of the repository. */
  holdoutFiles: string[];
  /** How many agents work at once. */
  parallel: number;
  keepPolicy: KeepPolicy;
  /** Null means calibrated. */
  noiseRuns: number | null;
  minDelta: { amount: number; percent: boolean; unit?: string };
  /** A gain under `percent` that adds `lines` or more is discarded. */
  simplicity: { percent: number; lines: number };
  maxIterations: number | null;
  /** What one evaluator run should take. It is killed at twice that. */
  evaluationMs: number;
  /** For the agent calls of one iteration. */
  iterationBudget: Usage;
  /** For the owner, such as that a guard is prose and so is not enforced. */
  notices: string[];
}

export const hasHoldout = ({ holdout, holdoutFiles, scorer }: Research) =>
  holdout !== null || holdoutFiles.length > 0 || scorer.kind === 'rubric';

/** What one run of an evaluator said. */
export interface Reading {
  value: number;
  /** Null when it did not say. */
  pass: boolean | null;
  /** Its other named numbers. */
  others: Record<string, number>;
  /** The unit of each number, by its name; empty where it has none. The metric's is among them. */
  units?: Units;
  signs?: Sign[];
}

/** A line that looks like an error, or that has the metric in it and was not read as the metric. */
export interface Sign {
  kind: 'error' | 'lookalike';
  /** The same for lines that differ only in their numbers and paths. */
  shape: string;
  line: string;
}

export type Units = Record<string, string>;

export type RowStatus = 'baseline' | 'keep' | 'discard' | 'crash';

/** One iteration in the logs. */
export interface Row {
  iteration: number;
  commit: string;
  /** Null when it was not measured, or crashed. */
  metric: number | null;
  /** Against the best before it. */
  delta: number | null;
  status: RowStatus;
  description: string;
  /** ISO 8601. */
  timestamp: string;
  notes: string;
}
