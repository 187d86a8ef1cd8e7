// What one call may spend. Calls that run side by side each hold a share, and the shares never exceed what is left.
import type { Usage } from './agent-reply.js';
import { describeAmount, nameOfLimit } from './budget.js';
import type { CallOutcome } from './call.js';
import type { Budget, Settings } from './settings.js';

/** Calls of one kind are expected to cost alike. */
export interface CallKind {
  agent: string;
  writes: boolean;
}

/** The most that a call of its kind has used. */
export interface Peak extends CallKind, Record<Measure, number> {
  /** The largest share that was too small for one. */
  stoppedAtUsd?: number;
}

/** Null where the budget sets no limit. */
export type Share = Record<Measure, number | null>;

export type Allotment = { kind: 'share'; share: Share } | { kind: 'refused'; reason: string };

/** How much of a budget is spent or promised. */
export interface Balance {
  spent: Usage;
  peaks: Peak[];
  /** The shares of the calls in hand. */
  held: Share[];
  /** How many more calls may want to start beside this one. Null outside a batch. */
  rivals: number | null;
}

type Measure = keyof typeof describeAmount;
type Portion = { kind: 'amount'; amount: number | null } | { kind: 'wait' } | { kind: 'refused'; reason: string };

/** What a long call can use. One that cannot be stopped must find this much free, or run alone. */
const LONG_CALL = { costUsd: 10, tokens: 5_000_000 };
/** Less will do where calls of its kind have been cheap, but one may cost this many times as much as any before it. */
const SPREAD = 10;
const READING_OVER_WRITING = 0.25;
/** A call may start if it is expected to end this far over the budget. */
const TOLERANCE = 0.05;

const isKind = (a: CallKind, b: CallKind) => a.agent === b.agent && a.writes === b.writes;

export function withPeaks(known: Peak[], more: Peak[]): Peak[] {
  return more.reduce((peaks, peak) => {
    const { costUsd = 0, tokens = 0, stoppedAtUsd = 0 } = peaks.find((each) => isKind(each, peak)) ?? {};
    const higher = {
      ...peak,
      costUsd: Math.max(costUsd, peak.costUsd),
      tokens: Math.max(tokens, peak.tokens),
      stoppedAtUsd: Math.max(stoppedAtUsd, peak.stoppedAtUsd ?? 0),
    };
    return [...peaks.filter((each) => !isKind(each, peak)), higher];
  }, known);
}

/** What a call tells of the next of its kind. One that was turned away tells nothing. */
export function peaksOf(call: CallKind, { kind, usage }: CallOutcome<unknown>): Peak[] {
  const hasWorked = ['fault', 'timeout', 'overflow', 'spent'].includes(kind) && (usage.costUsd || usage.tokens);
  if (kind !== 'answer' && !hasWorked) return [];
  const [costUsd, tokens] = [usage.costUsd ?? 0, usage.tokens ?? 0];
  return [{ ...call, costUsd, tokens, ...(kind === 'spent' && { stoppedAtUsd: costUsd }) }];
}

const mostOf = (measure: Measure, peaks: Peak[]) => Math.max(0, ...peaks.map((peak) => peak[measure]));

/** How much must be free for a call to start beside others. */
function reserveFor(measure: Measure, call: CallKind, peaks: Peak[], stops: boolean, { isDefault }: Budget): number {
  const peak = peaks.find((each) => isKind(each, call));
  const usual = peak ? peak[measure] : mostOf(measure, peaks);
  if (stops) return Math.max(usual, 2 * (peak?.stoppedAtUsd ?? 0));
  if (isDefault) return usual;
  return Math.max(usual, Math.min(LONG_CALL[measure], peak ? SPREAD * usual : Number.POSITIVE_INFINITY));
}

/** Going by other agents' calls that also write, or also only read; with none, by a part of the dearest. */
export function expectedByAlike(measure: Measure, writes: boolean, peaks: Peak[]): number {
  const alike = peaks.filter((peak) => peak.writes === writes);
  return alike.length > 0
    ? mostOf(measure, alike)
    : Math.round(mostOf(measure, peaks) * READING_OVER_WRITING * 100) / 100;
}

/** What a call that cannot be stopped is expected to use. */
function expectedOf(measure: Measure, call: CallKind, { peaks, rivals }: Balance): number {
  const peak = peaks.find((each) => isKind(each, call));
  if (peak || rivals !== null) return mostOf(measure, peak ? [peak] : peaks);
  // A lone run's only review is worth a risk that a batch, which has other work to pay for, does not take.
  return expectedByAlike(measure, call.writes, peaks);
}

function portionOf(measure: Measure, call: CallKind, balance: Balance, { budget, agents }: Settings): Portion {
  const limit = measure === 'costUsd' ? budget.usd : budget.tokens;
  if (limit === null) return { kind: 'amount', amount: null };
  const { peaks, held, rivals } = balance;
  const spent = balance.spent[measure] ?? 0;
  const free = held.reduce((left, share) => left - (share[measure] ?? 0), limit - spent);
  const stops = measure === 'costUsd' && agents.some(({ name, stopsAtBudget }) => name === call.agent && stopsAtBudget);
  const reserve = reserveFor(measure, call, peaks, stops, budget);
  if (held.length > 0 && (free <= 0 || reserve > free)) return { kind: 'wait' };

  const expected = stops ? 0 : expectedOf(measure, call, balance);
  if (expected > free + TOLERANCE * limit) {
    const [whole, used, one] = [limit, spent, expected].map((amount) => describeAmount[measure](amount));
    const reason = `${nameOfLimit(budget, `${whole}`)} does not cover another call (${used} spent, up to ${one} a call)`;
    return { kind: 'refused', reason };
  }
  // Beside other calls one part stays free, since an agent stops a little after it has reached its share.
  const parts = 1 + (rivals ?? 0) + (rivals || held.length > 0 ? 1 : 0);
  const amount = Math.min(free, Math.max(reserve, free / parts));
  const units = measure === 'tokens' ? 1 : 1e6;
  return { kind: 'amount', amount: Math.max(1, Math.round(amount * units)) / units };
}

/** For a budget that is not used up. Null means that the call must wait until one in hand has ended. */
export function allot(call: CallKind, balance: Balance, settings: Settings): Allotment | null {
  const cost = portionOf('costUsd', call, balance, settings);
  const tokens = portionOf('tokens', call, balance, settings);
  if (cost.kind === 'wait' || tokens.kind === 'wait') return null;
  if (cost.kind === 'refused') return cost;
  if (tokens.kind === 'refused') return tokens;
  return { kind: 'share', share: { costUsd: cost.amount, tokens: tokens.amount } };
}
