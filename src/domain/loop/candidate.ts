import { describeGate, isGreen, redRuns } from '../evidence/gate.js';
import { describeFinding, failedFlowsOf, scoreOf, vetoes } from '../evidence/review.js';
import { answerTo, type Judgement, unsettledDoubts } from '../evidence/verdict.js';
import { oneLine } from '../text/text.js';
import type { SourcedFlow } from '../ui/flow.js';
import { isSameFlows, withAnswer } from '../ui/flow-list.js';
import { isSameEdit, type Withheld } from './withheld.js';

export interface Snapshot {
  commit: string;
  tree: string;
}

/** A commit, with all that is known about it. */
export interface Candidate extends Snapshot, Judgement {
  /** The agent that made the last change, and so may not review it. */
  author: string | null;
  withheld: Withheld[];
  /** Files of its author's that git could not add, each with why. */
  leftOut?: string[];
  /** Those that agents have given for it. */
  flows?: SourcedFlow[];
}

const MOST_LEFT = 8;
const ROLLBACK_MARGIN = 10;

/** Most significant first. Null is unknown, and decides nothing. */
function rankOf({ gate, review }: Candidate): (number | null)[] {
  if (!gate || gate.empty) return [gate ? -2 : -1];
  const red = redRuns(gate);
  const counted = red.flatMap(({ failingTests }) => failingTests ?? []);
  return [
    isGreen(gate) ? 1 : 0,
    -(red.length + Math.min(1, gate.objections.length)),
    counted.length > 0 ? -counted.reduce((sum, failing) => sum + failing) : null,
    review ? Number(unsettledDoubts({ gate, review }).every(({ kind }) => kind === 'protected')) : -1,
    review ? Number(vetoes(review).length === 0) : null,
    review ? review.criteria.filter(({ met }) => met).length : null,
    review ? scoreOf(review) : null,
  ];
}

/** Positive when `a` ranks above `b`, zero on a tie. */
export function compareCandidates(a: Candidate, b: Candidate): number {
  const theirs = rankOf(b);
  const differences = rankOf(a).map((ours, index) => (ours === null ? 0 : ours - (theirs[index] ?? ours)));
  return Math.sign(differences.find((difference) => difference !== 0) ?? 0);
}

export type Ranking = 'progress' | 'tie' | 'worse' | 'roll-back';

export function rankingOf(candidate: Candidate, best: Candidate | null): Ranking {
  if (candidate.gate?.empty || candidate.gate?.isUnchanged) return 'worse';
  if (!best) return 'progress';
  const order = compareCandidates(candidate, best);
  if (order >= 0) return order > 0 ? 'progress' : 'tie';
  const drop = candidate.review && best.review ? scoreOf(best.review) - scoreOf(candidate.review) : 0;
  return drop >= ROLLBACK_MARGIN && candidate.tree !== best.tree ? 'roll-back' : 'worse';
}

/** For whoever takes the work over. */
export function whatIsLeft({ gate, review }: Candidate): string[] {
  const left = [
    ...(gate && !isGreen(gate) ? [`The hard gate is ${describeGate(gate)}`] : []),
    ...(review?.criteria.filter(({ met }) => !met).map(({ id, text }) => `Criterion ${id} is not met: ${text}`) ?? []),
    ...(review ? unsettledDoubts({ gate, review }).map(({ summary }) => summary) : []),
    ...(review?.findings.map(describeFinding) ?? []),
  ];
  return left.slice(0, MOST_LEFT).map((line) => oneLine(line, 200));
}

export type JudgedTree = Pick<Candidate, 'tree' | 'withheld' | 'flows'>;

export function isSameTree(a: JudgedTree, b: JudgedTree): boolean {
  const isHeld = (edit: Withheld) => b.withheld.some((other) => isSameEdit(edit, other));
  const isAllHeld = a.withheld.length === b.withheld.length && a.withheld.every(isHeld);
  return a.tree === b.tree && isAllHeld && isSameFlows(a.flows, b.flows);
}

/** The agents' flows, which a reviewer's join when they fail. A probe takes the place of none. */
export function agentFlowsOf({ flows = [], review }: Candidate): SourcedFlow[] {
  const failed = failedFlowsOf(review).map(({ name, steps }) => ({
    name: flows.some((flow) => flow.name === name) ? `${name} (review)` : name,
    steps,
    isReviewers: true as const,
  }));
  return failed.length > 0 ? withAnswer(flows, failed, true) : flows;
}

/** The withheld edits, less those that the review has called wrong. */
export function keptBack({ withheld, gate, review }: Candidate): Withheld[] {
  const wrong =
    gate?.doubts.filter((doubt) => doubt.kind === 'protected' && answerTo(doubt, review)?.answer === 'wrong') ?? [];
  return withheld.filter((edit) => !wrong.some(({ path }) => path === edit.path));
}
