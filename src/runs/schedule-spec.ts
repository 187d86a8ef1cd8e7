import { type CalendarSpec, DAYS_OF_WEEK, MONTHS, type ScheduleSpec } from '@temporalio/client';
import { type Calendar, calendarsOf } from '../domain/run/cron.js';

const specOfCalendar = ({ minutes, hours, days, months, weekdays }: Calendar): CalendarSpec => ({
  minute: minutes,
  hour: hours,
  dayOfMonth: days,
  month: MONTHS.filter((_, index) => months.includes(index + 1)),
  dayOfWeek: DAYS_OF_WEEK.filter((_, index) => weekdays.includes(index)),
});

/** Temporal reads cron lines too, but wants both the day of the month and the weekday to match. `@every` is its own. */
export function specOf(line: string, timezone: string): ScheduleSpec {
  if (line.trim().startsWith('@every')) return { cronExpressions: [line.trim()], timezone };
  return { calendars: calendarsOf(line).map(specOfCalendar), timezone };
}
