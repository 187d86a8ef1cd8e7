/** The keys of `research.md` as flags. `--help` loads this file, so it imports nothing. */
export const RESEARCH_FLAGS: { flag: string; description: string; repeatable?: boolean }[] = [
  { flag: '--goal <text>', description: 'what to improve; told to the agent' },
  { flag: '--metric <name>', description: 'the name of the number that the evaluator prints' },
  { flag: '--direction <direction>', description: 'minimize or maximize' },
  { flag: '--target <comparison>', description: 'stop once the metric is, say, "< 0.5"' },
  { flag: '--evaluator <command>', description: 'prints the metric' },
  { flag: '--rubric <file>', description: 'score by a rubric instead of an evaluator' },
  { flag: '--allowed <glob>', description: 'files that the agent may change (repeatable)', repeatable: true },
  { flag: '--forbidden <glob>', description: 'files that it may not change (repeatable)', repeatable: true },
  { flag: '--guard <command>', description: "must stay green, or none (default: the project's gates)" },
  { flag: '--limits <bound>', description: 'on another number, as "memory_mb < 500" (repeatable)', repeatable: true },
  { flag: '--holdout <command>', description: 'a second evaluator, whose output no agent sees' },
  { flag: '--holdout-files <glob>', description: 'files that no agent sees (repeatable)', repeatable: true },
  { flag: '--parallel <count>', description: 'agents that work at once, from 1 to 16 (default: 1)' },
  { flag: '--keep-policy <policy>', description: 'score_improvement, pass_only, always_keep or human_review' },
  { flag: '--noise-runs <count>', description: 'runs per measurement (default: calibrated)' },
  { flag: '--min-delta <gain>', description: 'the least gain worth keeping, such as 0.01 or 2%' },
  { flag: '--max-iterations <count>', description: 'stop after this many' },
  { flag: '--time-budget <duration>', description: 'for one evaluator run; killed at twice that (default: 5m)' },
  { flag: '--token-budget <count>', description: 'for the agent calls of one iteration' },
  { flag: '--cost-budget <dollars>', description: 'for the agent calls of one iteration' },
  { flag: '--simplicity <rule>', description: 'discard tiny gains that add code (default: "0.1% for 20 lines")' },
  { flag: '--tag <name>', description: "names the run and its branches (default: from the file's title)" },
];

export interface ResearchFlags {
  goal?: string;
  metric?: string;
  direction?: string;
  target?: string | number;
  evaluator?: string;
  rubric?: string;
  allowed?: string | string[];
  forbidden?: string | string[];
  guard?: string;
  limits?: string | string[];
  holdout?: string;
  holdoutFiles?: string | string[];
  parallel?: string | number;
  keepPolicy?: string;
  noiseRuns?: string | number;
  minDelta?: string | number;
  maxIterations?: string | number;
  timeBudget?: string;
  tokenBudget?: string | number;
  costBudget?: string | number;
  simplicity?: string;
  tag?: string;
}
