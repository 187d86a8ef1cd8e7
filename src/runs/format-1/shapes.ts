// What 0.1.0 wrote in memos, in today's shapes. What is in them already passes unchanged.
import { type Doubt, doubtsOf } from '../../domain/evidence/doubt.js';
import { BLANK_REPORT, type GateReport, isTestGate } from '../../domain/evidence/gate.js';
import type { Review } from '../../domain/evidence/review.js';
import { NO_EVIDENCE } from '../../domain/evidence/summary.js';
import type { Lab } from '../../domain/experiment/lab.js';
import type { Research } from '../../domain/experiment/research.js';
import type { Entry } from '../../domain/journal/entry.js';
import type { View } from '../../domain/journal/view.js';
import type { Candidate } from '../../domain/loop/candidate.js';
import type { Carry } from '../../domain/loop/request.js';
import { NOTHING } from '../../domain/run/budget.js';
import { addSpend, NO_SPEND, totalsOf } from '../../domain/run/spend.js';

/** It read the exam's text, and called what it found weakenings. */
type OldReport = GateReport & { weakenings?: { path: string; problem: string }[] };

/** Its key is the text by which 0.1.0 knew it. */
function doubtOf({ path, problem }: NonNullable<OldReport['weakenings']>[number], index: number): Doubt[] {
  const subject = `${path}: ${problem}`;
  const kind = /\btest\b/.test(problem) && !/script|setting/.test(problem) ? 'removed' : 'settings';
  return doubtsOf(
    [{ kind, path, subject, detail: '' }],
    () => false,
    () => subject,
  ).map((doubt) => ({ ...doubt, id: index + 1 }));
}

export function upgradedReport({ weakenings, ...report }: OldReport): GateReport {
  if (!weakenings || report.doubts) return report;
  const hasRunTests = report.runs.some(({ name, command }) => isTestGate(name, command));
  return { ...BLANK_REPORT, ...report, hasRunTests, doubts: weakenings.flatMap(doubtOf) };
}

function upgradedReview(review: Omit<Review, 'doubts' | 'probes'>): Review {
  return { doubts: [], probes: [], ...review };
}

export function upgradedCandidate({ gate, review, ...candidate }: Omit<Candidate, 'withheld'>): Candidate {
  return { withheld: [], ...candidate, gate: gate && upgradedReport(gate), review: review && upgradedReview(review) };
}

export function upgradedCarry({ best, unjudged, ...carry }: Omit<Carry, 'guidance'>): Carry {
  return { guidance: [], ...carry, best: upgradedCandidate(best), unjudged: unjudged && upgradedCandidate(unjudged) };
}

export function upgradedEntry(entry: Entry): Entry {
  if (entry.type === 'gate') return { ...entry, report: upgradedReport(entry.report) };
  if (entry.type === 'review') return { ...entry, review: upgradedReview(entry.review) };
  if (entry.type !== 'outcome') return entry;
  const lifetime = totalsOf({ ...NO_SPEND, ...entry.result });
  return { ...entry, result: Object.assign({ ...NO_EVIDENCE, decisions: [], findings: [], lifetime }, entry.result) };
}

/** Of what earlier runs spent, it knew only what its `carry` has of those that it went on from. */
export function upgradedView<V extends View>(view: V, carry?: Pick<Carry, 'spend'> | null): V {
  if (view.kind === 'experiment') return Object.assign({ gain: null }, view);
  if (view.kind !== 'issue') return view;
  const { agentCalls, tokens, costUsd } = view;
  const own = { agentCalls: -agentCalls, tokens: tokens && -tokens, costUsd: costUsd && -costUsd };
  const earlier = carry && carry.spend.agentCalls > agentCalls ? addSpend(carry.spend, own) : NO_SPEND;
  return { ...NO_EVIDENCE, provenTests: 0, decisions: [], findings: [], earlier, ...view };
}

/** An open run goes on with the guard that it began with. */
export function upgradedResearch(research: Research): Research {
  return Object.assign({ guardsByGates: false, limits: [], holdoutFiles: [], parallel: 1 }, research);
}

/** After `-c` it may have measured a new baseline, and it did not say on which commit. */
export function upgradedLab(lab: Lab, guard: string | null = null): Lab {
  const added = {
    guards: guard ? { guard } : {},
    baselineCommit: lab.keys.length > 1 ? null : lab.base,
    keptSinceBaseline: lab.kept,
    measurementCost: NOTHING,
    gain: null,
    pending: [],
  };
  // Its feedback named failed checks of every case, and some of those are held out now.
  return Object.assign(added, lab, lab.rubric ? {} : { feedback: [] });
}
