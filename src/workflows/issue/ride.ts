// A change's time in the merge train, from taking a seat behind others until it is at the front.
import { sleep } from '@temporalio/workflow';
import type { Change } from '../../domain/delivery/change.js';
import { nextPollMs } from '../../domain/delivery/poll.js';
import { type Ahead, type Car, judgeCar, type TrainPlace } from '../../domain/delivery/train.js';
import { count } from '../../domain/text/text.js';
import { activities, historyIsLong, PATIENCE_WITH_HISTORY } from '../run/policies.js';
import { passesGates } from './gate.js';
import { pollAndJudge, stopwatch } from './poll-change.js';
import { namingOf } from './propose.js';
import type { IssueRun } from './run.js';
import type { TrainSeat } from './seat.js';

export type Ridden =
  /** The changes ahead have landed, and the stacked change has passed its gates and CI. */
  | { kind: 'green'; car: Car }
  /** The changes ahead have landed, and this one has only waited for that. */
  | { kind: 'front' }
  /** It could not be stacked on them, or was red on them, and they have landed. So the fault is its own. */
  | { kind: 'derailed' }
  /** The train has changed, so it must be stacked again. */
  | { kind: 'restack' }
  /** A person has stepped in, or the run must start a new history. */
  | { kind: 'got-off' };

export const mustGetOff = ({ state }: IssueRun) =>
  state.pause !== null || state.decision === 'reject' || historyIsLong(PATIENCE_WITH_HISTORY);

/** Waits until the changes ahead have landed or left. Gives `riding` only where the run must get off first. */
async function awaitAllAhead(run: IssueRun, seat: TrainSeat, place: TrainPlace): Promise<Ahead['kind']> {
  const since = Date.now();
  let ahead: Ahead['kind'] = 'riding';
  while (ahead === 'riding' && !mustGetOff(run))
    ahead = await seat.awaitAhead(place, nextPollMs(Date.now() - since, run.request.settings.timeouts));
  return ahead;
}

const AFTER_WAITING: Record<Ahead['kind'], Ridden> = {
  front: { kind: 'front' },
  landed: { kind: 'restack' },
  left: { kind: 'restack' },
  riding: { kind: 'got-off' },
};

/** For a change that cannot be stacked. None gets past it meanwhile. */
export async function waitInLine(run: IssueRun, seat: TrainSeat, place: TrainPlace): Promise<Ridden> {
  return AFTER_WAITING[await awaitAllAhead(run, seat, place)];
}

/** Lets those behind go on without this change. Whose fault it was shows in whether those ahead land. */
async function leaveAndWait(run: IssueRun, seat: TrainSeat, place: TrainPlace, why: string): Promise<Ridden> {
  await seat.leave();
  run.log(`Left the merge train: ${why}.`);
  const ahead = await run.waitingFor('the changes ahead in the merge train', () => awaitAllAhead(run, seat, place));
  return ahead === 'front' || ahead === 'landed' ? { kind: 'derailed' } : AFTER_WAITING[ahead];
}

/** Waits until CI has failed on the stacked change, or has passed and the change is at the front. */
async function awaitCi(
  run: IssueRun,
  seat: TrainSeat,
  place: TrainPlace,
  change: Change,
  car: Car,
  sincePushMs: () => number,
) {
  for (;;) {
    if (mustGetOff(run)) return 'get-off';
    const verdict = judgeCar(await pollAndJudge(run, change, car, sincePushMs));
    const isFront = !seat.place?.ahead;
    if (verdict !== 'wait' && (verdict !== 'green' || isFront)) return verdict;
    const ms = nextPollMs(sincePushMs(), run.request.settings.timeouts);
    if (isFront) {
      await sleep(ms);
      continue;
    }
    // Polls count against the forge's rate limit, so a green change gets only one more, at the front.
    const ahead = await (verdict === 'green' ? awaitAllAhead(run, seat, place) : seat.awaitAhead(place, ms));
    if (ahead === 'left' || ahead === 'landed') return 'restack';
  }
}

/** The run's own work stays as it is throughout: only the forge's branch holds the stacked change. */
export async function ride(run: IssueRun, seat: TrainSeat, place: TrainPlace, change: Change): Promise<Ridden> {
  const { base, head } = run.work;
  const input = { base, commit: head.commit, place, naming: namingOf(run.work), at: Date.now() };
  const stacked = await activities('stack the change').stackChange(run.key, input);
  if (!stacked) return leaveAndWait(run, seat, place, 'it does not fit on the changes ahead');
  const car: Car = { ...stacked, own: { commit: head.commit, tree: head.tree } };
  run.apply({ type: 'stacked', car });
  await seat.offer(car);
  const sincePushMs = stopwatch(Date.now());
  if (!(await activities('push the stacked change').pushCar(run.key, car, run.work.delivery.cars ?? [])))
    return { kind: 'got-off' };
  run.log(`Joined the merge train behind ${count(place.ahead?.cars ?? 0, 'change')}, as ${car.commit.slice(0, 8)}.`);
  run.showRunning();
  if (!(await passesGates(run, car))) return leaveAndWait(run, seat, place, 'its gates fail on the changes ahead');
  run.apply({ type: 'stacked', car: { ...car, hasPassedGates: true } });
  const verdict = await run.waitingFor(`CI on ${change.url}, in the merge train`, () =>
    awaitCi(run, seat, place, change, car, sincePushMs),
  );
  if (verdict === 'red') return leaveAndWait(run, seat, place, 'CI does not pass on the changes ahead');
  return verdict === 'green' ? { kind: 'green', car } : { kind: verdict === 'restack' ? verdict : 'got-off' };
}
