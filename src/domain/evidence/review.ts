import { oneLine } from '../text/text.js';
import type { Flow } from '../ui/flow.js';
import type { Answer, Doubt } from './doubt.js';
import type { Probe } from './probe.js';

export const WEIGHTS = { correctness: 35, tests: 25, quality: 20, security: 10, performance: 10 };
export const DIMENSIONS = ['correctness', 'tests', 'quality', 'security', 'performance'] as const;
/** Worst first. */
export const SEVERITIES = ['fatal', 'serious', 'moderate', 'suggestion'] as const;
const POINTS = { fatal: 10, serious: 40, moderate: 70, suggestion: 90 };

export type Dimension = (typeof DIMENSIONS)[number];
export type Severity = (typeof SEVERITIES)[number];

export interface Finding {
  dimension: Dimension;
  severity: Severity;
  file: string | null;
  line: number | null;
  problem: string;
  fix: string;
}

/** A valid review answers every criterion of the issue, once. */
export interface Review {
  criteria: {
    id: number;
    text: string;
    met: boolean;
    evidence: string;
    /** Whether it is about what a page shows or does. Absent where the reviewer has not said. */
    isOnScreen?: boolean;
    /** The flow or picture that the reviewer cites for it. */
    seen?: string;
  }[];
  findings: Finding[];
  testsExempt: string | null;
  /** The reviewer was shown the pages, and answered any visual criteria. */
  sawScreenshots?: true;
  doubts: Answer[];
  probes: Probe[];
  /** The reviewer's own flows. Once played, they are among the probes. */
  flows?: Flow[];
  /** Those of the review before, which this one was shown. */
  earlierProbes?: Probe[];
  /** The protected edits that it was asked about, should the owner let them through. */
  held?: Doubt[];
  /** No second agent was there to give it. */
  isByAuthor?: true;
  /** How many pieces of the owner's guidance it was given. */
  heard?: number;
  /** The owner has since accepted all that it left open. */
  isApproved?: true;
}

export type Verdict = { kind: 'pass' } | { kind: 'fail'; why: string };

export function dimensionScore(review: Review, dimension: Dimension): number {
  if (dimension === 'tests' && review.testsExempt) return 100;
  const findings = review.findings.filter((finding) => finding.dimension === dimension);
  return Math.min(100, ...findings.map(({ severity }) => POINTS[severity]));
}

export function scoreOf(review: Review): number {
  return DIMENSIONS.reduce((sum, dimension) => sum + WEIGHTS[dimension] * dimensionScore(review, dimension), 0) / 100;
}

export function vetoes(review: Review): Finding[] {
  return review.findings.filter(({ severity }) => severity === 'serious' || severity === 'fatal');
}

/** Findings that are no veto, but say that the code is wrong or unsafe. Only the owner can let them ship. */
export function defectsOf({ findings, isApproved }: Review): Finding[] {
  const isDefect = ({ severity, dimension }: Finding) =>
    severity === 'moderate' && (dimension === 'correctness' || dimension === 'security');
  return isApproved ? [] : findings.filter(isDefect);
}

const UNPROVEN: Finding = {
  dimension: 'tests',
  severity: 'serious',
  file: null,
  line: null,
  problem: 'Code has changed, but no test fails without the change and passes with it.',
  fix: 'Add such a test, or say why there can be none.',
};

export function withoutProof(review: Review): Review {
  return review.testsExempt ? review : { ...review, findings: [UNPROVEN, ...review.findings] };
}

export const failedProbesOf = (review: Review | null | undefined) =>
  review?.probes.filter(({ result }) => result === 'failed') ?? [];

export const failedFlowsOf = (review: Review | null): Flow[] =>
  failedProbesOf(review).flatMap(({ played }) =>
    played ? { name: played.flow.name, steps: played.flow.steps ?? [] } : [],
  );

/** `probes` have been run. */
export function withProbes(review: Review, probes: Probe[]): Review {
  const failed = probes.filter(({ result }) => result === 'failed');
  const findings = failed.map(
    ({ file, detail, played }): Finding => ({
      dimension: 'correctness',
      severity: 'serious',
      file: played ? null : file,
      line: null,
      problem: `The reviewer's probe fails: ${oneLine(detail, 300)}`,
      fix: played
        ? 'It is among the flows from now on. Mend the code, or replace the flow and say why it is wrong.'
        : 'Mend the code and keep the test, or say why the probe is wrong.',
    }),
  );
  return { ...review, probes, findings: [...findings, ...review.findings] };
}

/** Why a review does not pass, its doubts and defects aside. */
export function failingReasons(review: Review, passingScore: number): string[] {
  const unmet = review.criteria.filter(({ met }) => !met).map(({ id }) => id);
  const [veto] = vetoes(review);
  return [
    ...(scoreOf(review) < passingScore ? [`below ${passingScore}`] : []),
    ...(unmet.length > 0 ? [`${unmet.length === 1 ? 'criterion' : 'criteria'} ${unmet.join(', ')} not met`] : []),
    ...(veto ? [`a ${veto.severity} finding`] : []),
  ];
}

export function describeVerdict(verdict: Verdict): string {
  return verdict.kind === 'pass' ? 'passed' : `not passed (${verdict.why})`;
}

export function placeOf({ file, line }: Pick<Finding, 'file' | 'line'>): string | null {
  return file && `${file}${line ? `:${line}` : ''}`;
}

export function describeFinding(finding: Omit<Finding, 'fix'>): string {
  const place = placeOf(finding);
  return `[${finding.severity}, ${finding.dimension}]${place ? ` ${place}` : ''}: ${finding.problem}`;
}
