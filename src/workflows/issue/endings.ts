// The ways in which a delivery ends short of a merge.
import { headline } from '../../domain/evidence/gate.js';
import type { Ending } from '../../domain/run/result.js';
import type { IssueRun } from './run.js';

/** `sent-back`: the head is no longer accepted, so the rounds go on. */
export type Delivered = Ending | 'sent-back';

export function needsHuman(reason: string): Ending {
  return { status: 'needs_human', reason };
}

export function needsApproval(run: IssueRun, why: string): Ending {
  return {
    ...needsHuman(`${why}. To accept that and deliver it: autoresearch approve ${run.request.issue}`),
    approvable: true,
  };
}

export function heldBack(reasons: string[]): Ending {
  const reason = `a person holds the change back: ${reasons.join(', and ')}. Go on with -c when it may be merged`;
  return { ...needsHuman(reason), isHeld: true };
}

export const AWAITS_MAINTAINER: Ending = {
  ...needsHuman('the requested changes are made, and await a new review or a resolved thread; then go on with -c'),
  isHeld: true,
};

export function leftUnmended(objections: string[]): Ending {
  const what = objections.map(headline).join('; ');
  return needsHuman(
    `an agent found nothing to change for this: ${what}. Settle it and go on with -c, or say what to do with revise`,
  );
}

export function beyondEdits(obstacles: string[]): Ending {
  return needsHuman(
    `no edit can mend CI: ${obstacles.join('; ')}. Settle that, or list the check under ignoreChecks, and go on with -c`,
  );
}
