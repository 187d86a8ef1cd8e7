import type { Proposal, Trial } from '../../domain/experiment/trial.js';
import type { Conversation } from '../../domain/run/agent-reply.js';
import { NO_SPEND, type Spend } from '../../domain/run/spend.js';
import type { ExperimentRun } from './run.js';
import type { Weighed } from './scale.js';

/** A trial as it was weighed: by itself, or on top of other winners. */
export interface Placed {
  trial: Trial;
  /** The version under it, and that one's score. */
  base: string;
  before: number;
  weighed: Weighed;
}

/** A proposal on its way through a wave. */
export interface Entry extends Proposal {
  iteration: number;
  lane: number;
  conversation: Conversation | null;
  /** Counts against the budget of one experiment. */
  spend: Spend;
  repairs: { crash: number; guard: number };
  /** Against the best that the wave began with. Null until it is measured. */
  alone: Placed | null;
  /** By the commit that it was tried on top of. */
  tried: Map<string, Placed>;
  /** The latest of these. */
  placed: Placed | null;
  /** The owner's word, under `human_review`. */
  isApproved: boolean | null;
}

export function entryOf(run: ExperimentRun, proposal: Proposal, lane: number): Entry {
  const unjudged = { alone: null, tried: new Map(), placed: null, isApproved: null };
  const unspent = { conversation: null, spend: NO_SPEND, repairs: { crash: 0, guard: 0 } };
  return { ...proposal, ...unjudged, ...unspent, lane, iteration: run.work.iteration + lane + 1 };
}

export const proposalOf = ({ trial, base, author, audit }: Proposal): Proposal => ({ trial, base, author, audit });

/** Publishes what has been paid for, so that `-c` finds it whatever ends the run. */
export function remember(run: ExperimentRun, entries: Entry[]): void {
  run.apply({ type: 'proposals-changed', pending: entries.map(proposalOf) });
}
