import type { Snapshot } from '../loop/candidate.js';

/** An experiment, committed and not yet measured. */
export interface Trial extends Snapshot {
  hypothesis: string;
  /** Against the best. */
  netLines: number;
  /** Why it must be discarded unmeasured. */
  trespass: string | null;
  /** New files outside the allowed ones, which were left out of it. */
  litter?: string[];
}

export interface Audit {
  /** Null where the answer did not say. */
  genuine: boolean | null;
  reason: string;
}

/** A trial that is paid for and not yet judged. It outlives the run, so that `-c` need not pay for it again. */
export interface Proposal {
  trial: Trial;
  /** The best version that it was made from. */
  base: string;
  author: string;
  audit: Audit | null;
}

export function describeAudit({ genuine, reason }: Audit): string {
  if (genuine === null) return `unaudited: ${reason}`;
  return genuine ? 'audited' : `the audit found it not genuine: ${reason || 'no reason was given'}`;
}
