import { versionsOf } from '../../domain/delivery/delivery.js';
import { RunEnded } from '../run/ending.js';
import { activities } from '../run/policies.js';
import { gateHead } from './gate.js';
import type { IssueRun } from './run.js';

/** Merges the target's tip, or a person's commit, into the head. `landed`: a forge's target holds the change already. */
export async function takeIn(
  run: IssueRun,
  target: string,
  foreign: string | null,
): Promise<'current' | 'rebased' | 'sent-back' | 'landed'> {
  const { head, base, stack, delivery } = run.work;
  const what = foreign ? 'a commit that a person pushed' : target;
  const input = {
    from: head.commit,
    base,
    stack,
    target,
    foreign,
    versions: versionsOf(delivery),
    cars: delivery.cars,
    at: Date.now(),
  };
  const merged = await activities(`take in ${what}`).mergeIn(run.key, { ...input, step: run.nextStep('merge') });
  if ('refusal' in merged) throw new RunEnded({ status: 'needs_human', reason: merged.refusal });
  if ('hasLanded' in merged) return 'landed';
  if (!foreign && merged.base === base) return 'current';
  const { conflicts } = merged;
  run.apply({ ...merged, type: 'took-in', what, foreign });
  run.log(`Took in ${what}${conflicts.length > 0 ? `, with conflicts in ${conflicts.join(', ')}` : ''}.`);
  if (run.work.accepted) await gateHead(run);
  return run.work.accepted ? 'rebased' : 'sent-back';
}
