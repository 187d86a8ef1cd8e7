// What a run does about what CI and maintainers have said.
import type { Change } from '../../domain/delivery/change.js';
import { restsOnOpinion } from '../../domain/delivery/consent.js';
import type { ChangeVerdict } from '../../domain/delivery/poll.js';
import { headline } from '../../domain/evidence/gate.js';
import type { Ending } from '../../domain/run/result.js';
import { count } from '../../domain/text/text.js';
import { PERSON_SLOWDOWN } from '../run/policies.js';
import { AWAITS_MAINTAINER, type Delivered, needsApproval, needsHuman } from './endings.js';
import type { IssueRun } from './run.js';
import { hasTaskChanged } from './tracker.js';

export function sendBack(
  run: IssueRun,
  { kind: _, ...objected }: Extract<ChangeVerdict, { kind: 'objected' }>,
): Delivered {
  const what = objected.objections.map(headline).join('; ');
  run.apply({ ...objected, type: 'objected' });
  run.log(what);
  const { redCi } = run.work.delivery;
  if (!objected.byCi || redCi <= run.request.settings.maxConsecutiveFailures) return 'sent-back';
  return { status: 'blocked', reason: `CI is still red after ${count(redCi - 1, 'attempt')}: ${what}` };
}

export function withoutCi(run: IssueRun, reservation: string | null): Ending {
  run.apply({ type: 'checks-missed' });
  const reasons = ['the project has CI, but none has started on the change', reservation];
  return needsApproval(run, reasons.filter(Boolean).join('. Also, '));
}

/** Not where the owner approved this very head after the last run had ended. */
export function needsConsent({ request, work }: IssueRun): boolean {
  return request.settings.merge === 'approve' && work.head.review?.isApproved !== true;
}

/** Null where the change may be merged. Otherwise it waits for the owner a while. */
export async function awaitConsent(run: IssueRun, change: Change): Promise<'again' | null> {
  if (!needsConsent(run) || run.state.decision === 'approve') return null;
  const reason = `approval of ${change.url}: autoresearch approve ${run.request.issue}`;
  if (run.view.reason !== reason) await run.callForPerson(reason);
  run.showWaiting(reason);
  await run.awaitDecision(run.request.settings.timeouts.ciPollMs * PERSON_SLOWDOWN);
  return 'again';
}

/** Nothing is against the change. Null where it may go on to its merge. `reservation` is why only a person may merge it. */
export async function weighClear(
  run: IssueRun,
  { hasChecks, awaitsMaintainer }: Extract<ChangeVerdict, { kind: 'clear' }>,
  reservation: string | null,
): Promise<Delivered | null> {
  const { settings } = run.request;
  if (await hasTaskChanged(run)) return 'sent-back';
  if (!hasChecks) run.note('No CI check ran on the change.');
  if (reservation) return needsApproval(run, reservation);
  if (settings.merge === 'never') {
    run.note('The change is open and not merged (--merge never).');
    return { status: 'completed', reason: null };
  }
  if (settings.merge === 'auto' && !settings.hardGate) return needsHuman('--no-hard-gate never merges unattended');
  const opinion = settings.merge === 'auto' && restsOnOpinion(run.work.head, settings, hasChecks);
  if (opinion) return needsApproval(run, opinion);
  return awaitsMaintainer ? AWAITS_MAINTAINER : null;
}
