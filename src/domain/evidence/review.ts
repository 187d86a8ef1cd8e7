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
  criteria: { id: number; text: string; met: boolean; evidence: string }[];
  findings: Finding[];
  testsExempt: string | null;
  /** The reviewer was shown the pages, and answered any visual criteria. */
  sawScreenshots?: true;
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

export function judgeReview(review: Review, passingScore: number): Verdict {
  const unmet = review.criteria.filter(({ met }) => !met).map(({ id }) => id);
  const [veto] = vetoes(review);
  const reasons = [
    ...(scoreOf(review) < passingScore ? [`below ${passingScore}`] : []),
    ...(unmet.length > 0 ? [`${unmet.length === 1 ? 'criterion' : 'criteria'} ${unmet.join(', ')} not met`] : []),
    ...(veto ? [`a ${veto.severity} finding`] : []),
  ];
  return reasons.length === 0 ? { kind: 'pass' } : { kind: 'fail', why: reasons.join('; ') };
}

export function describeVerdict(verdict: Verdict): string {
  return verdict.kind === 'pass' ? 'passed' : `not passed (${verdict.why})`;
}

export function placeOf({ file, line }: Finding): string | null {
  return file && `${file}${line ? `:${line}` : ''}`;
}

export function describeFinding(finding: Finding): string {
  const place = placeOf(finding);
  return `[${finding.severity}, ${finding.dimension}]${place ? ` ${place}` : ''}: ${finding.problem}`;
}
