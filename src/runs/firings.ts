// Anyone who reaches the server can trigger a schedule, or change its times. So a firing counts only at a time that
// the owner has set, and once.
import type { Client, ScheduleDescription } from '@temporalio/client';
import { msToTs } from '@temporalio/common';

/** A machine that was off for a week must not make up for seven nights. */
export const CATCH_UP_MS = 60 * 60_000;
/** The longest that a firing may take to reach its first step. */
const LONGEST_DELAY_MS = 5 * 60_000;

export interface Timetable {
  /** The owner's times, as the server has understood them. */
  spec: string;
  /** The server's time of the last firing, or of the schedule's making. */
  usedUpTo: number;
}

export function timetableOf({ raw, info }: ScheduleDescription): Timetable {
  return { spec: JSON.stringify(raw.schedule?.spec), usedUpTo: (info.lastUpdatedAt ?? info.createdAt).getTime() };
}

/** Why a firing at that time is not the owner's, or null if it is. */
export async function whyNotDue(client: Client, id: string, { spec, usedUpTo }: Timetable, at: number) {
  // It is the same firing, tried again.
  if (at === usedUpTo) return null;
  const describe = () => client.schedule.getHandle(id).describe();
  const before = await describe();
  const { startTime: times } = await client.workflowService.listScheduleMatchingTimes({
    namespace: client.options.namespace,
    scheduleId: id,
    startTime: msToTs(Math.max(usedUpTo, at - CATCH_UP_MS - LONGEST_DELAY_MS)),
    endTime: msToTs(at),
  });
  const timetables = [before, await describe()].map(timetableOf);
  if (timetables.some((each) => each.spec !== spec || each.usedUpTo !== timetables[0]?.usedUpTo))
    return 'has had its times changed through Temporal';
  return times.length > 0 ? null : 'is not due';
}
