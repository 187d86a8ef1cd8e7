import { exhausted } from '../run/budget.js';
import type { Settings } from '../run/settings.js';
import { type Allotment, allot, type Balance } from '../run/share.js';
import { type Active, type Board, holdsSlot } from './board.js';

/**
 * The next claim that can be answered. Older issues go first, so that money finishes work before it begins more.
 * `opening` is how many slots are kept for issues that are about to start.
 */
export function nextAllotment(
  { active, pending }: Board,
  { spent, peaks }: Pick<Balance, 'spent' | 'peaks'>,
  settings: Settings,
  opening = 0,
): { to: Active; allotment: Allotment } | null {
  const hasSlot = active.filter(holdsSlot).length + opening < settings.concurrency;
  const to = active.find(({ claim, aside }) => claim && !claim.allotment && (hasSlot || !aside));
  if (!to?.claim) return null;
  const reason = exhausted(settings.budget, spent, 0);
  if (reason) return { to, allotment: { kind: 'refused', reason } };
  const held = active.flatMap(({ claim }) => (claim?.allotment?.kind === 'share' ? claim.allotment.share : []));
  const children = Math.min(settings.concurrency, active.filter(({ isChild }) => isChild).length + pending.length);
  const rivals = Math.max(0, children - held.length - 1);
  const allotment = allot(to.claim, { spent, peaks, held, rivals }, settings);
  return allotment && { to, allotment };
}
