import { msToTs, tsToDate } from '@temporalio/common';
import { expect } from 'vitest';
import { specOf } from '../../src/runs/schedule-spec.js';
import { test } from '../workflows/run/case.js';

const HALF_HOUR = 30 * 60_000;
const [FROM, TO] = [Date.UTC(2048, 0, 1), Date.UTC(2049, 0, 2)];
/** Ahead of UTC, so that a wrong zone shows as a wrong day too. */
const [ZONE, AHEAD] = ['Asia/Kolkata', 11 * HALF_HOUR];

/** Each line, and what crontab(5) says of it. */
const MEANINGS = {
  '0 22 * * 1-5': ({ time, weekday }) => time === 22 && weekday >= 1 && weekday <= 5,
  '30 4 1,15 * 5': ({ time, day, weekday }) => time === 4.5 && (day === 1 || day === 15 || weekday === 5),
  '0 0 1-31 feb MON': ({ time, month }) => time === 0 && month === 2,
  '0 0 30 2 1': ({ time, month, weekday }) => time === 0 && month === 2 && weekday === 1,
  '0 0 */2 * sun': ({ time, day, weekday }) => time === 0 && day % 2 === 1 && weekday === 0,
  '0 0 1-7 * */7': ({ time, day, weekday }) => time === 0 && day <= 7 && weekday === 0,
  '0 3 * * 7': ({ time, weekday }) => time === 3 && weekday === 0,
  '0 3 * * 5-7': ({ time, weekday }) => time === 3 && [5, 6, 0].includes(weekday),
  '0 3 * * Fri-Sun': ({ time, weekday }) => time === 3 && [5, 6, 0].includes(weekday),
  '*/30 8-17/4 29 jan-mar,december *': ({ time, day, month }) =>
    [8, 8.5, 12, 12.5, 16, 16.5].includes(time) && day === 29 && [1, 2, 3, 12].includes(month),
  ' 0\t20/2  1 */5 * ': ({ time, day, month }) => [20, 22].includes(time) && day === 1 && [1, 6, 11].includes(month),
  '@daily': ({ time }) => time === 0,
  '@weekly': ({ time, weekday }) => time === 0 && weekday === 0,
  '@monthly': ({ time, day }) => time === 0 && day === 1,
  '@yearly': ({ time, day, month }) => time === 0 && day === 1 && month === 1,
};

function reckoned(line) {
  const times = [];
  for (let at = FROM + HALF_HOUR; at <= TO; at += HALF_HOUR) {
    const local = new Date(at + AHEAD);
    const [day, month, weekday] = [local.getUTCDate(), local.getUTCMonth() + 1, local.getUTCDay()];
    if (MEANINGS[line]({ time: local.getUTCHours() + local.getUTCMinutes() / 60, day, month, weekday })) times.push(at);
  }
  return times;
}

/** The server's times in a leap year, for a schedule that starts nothing. */
async function timesOn(temporal, scheduleId, spec) {
  const action = { type: 'startWorkflow', workflowType: 'Unserved', taskQueue: 'unserved' };
  const handle = await temporal.schedule.create({ scheduleId, spec, action, state: { paused: true } });
  const range = { namespace: 'default', scheduleId, startTime: msToTs(FROM), endTime: msToTs(TO) };
  const { startTime } = await temporal.workflowService.listScheduleMatchingTimes(range).finally(() => handle.delete());
  return startTime.map((at) => tsToDate(at).getTime());
}

test('the server fires a schedule when cron would', async ({ given }) => {
  const { temporal, api } = await given();
  const check = async (line, index) =>
    expect(await timesOn(temporal, `cron-${index}`, specOf(line, ZONE)), line).toEqual(reckoned(line));
  await Promise.all(Object.keys(MEANINGS).map(check));

  const { id, next } = await api.schedule('0 3 30 2 7');
  await api.unschedule(id);
  expect(new Date(next).toString()).toMatch(/^Sun Feb \d+ \d+ 03:00:00/);
});
