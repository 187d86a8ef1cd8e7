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
export interface Entrant extends Proposal {
  iteration: number;
  lane: number;
  conversation: Conversation | null;
  /** Counts against the budget of one experiment. */
  spend: Spend;
  repairs: { crash: number; guard: number };
  /** Its weighing against the best that the wave began with. Null until it is measured. */
  alone: Placed | null;
  /** Its weighings with the guard and the holdout, by the commit that it was put on top of. */
  tried: Map<string, Placed>;
  /** Its latest weighing, whether alone or on top of others. */
  placed: Placed | null;
  /** The owner's word, under `human_review`. */
  isApproved: boolean | null;
}

export function entrantOf(run: ExperimentRun, proposal: Proposal, lane: number): Entrant {
  const unjudged = { alone: null, tried: new Map(), placed: null, isApproved: null };
  const unspent = { conversation: null, spend: NO_SPEND, repairs: { crash: 0, guard: 0 } };
  return { ...proposal, ...unjudged, ...unspent, lane, iteration: run.work.iteration + lane + 1 };
}

export const proposalOf = ({ trial, base, author, audit }: Proposal): Proposal => ({ trial, base, author, audit });

/** Publishes what has been paid for, so that `-c` finds it whatever ends the run. */
export function publishPending(run: ExperimentRun, entrants: Entrant[]): void {
  run.apply({ type: 'proposals-changed', pending: entrants.map(proposalOf) });
}
