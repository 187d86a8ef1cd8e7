import { expect, test } from 'vitest';
import { calendarsOf } from '../../../src/domain/run/cron.js';

test.for([
  ['', 'it has 0 fields'],
  ['at night', 'it has 2 fields'],
  ['0 0 22 * * 1-5', 'it has 6 fields'],
  ['@reboot', 'it is none of @hourly, @daily'],
  ['60 * * * *', 'the minute must be from 0 to 59, and not 60'],
  ['0 24 * * *', 'the hour must be from 0 to 23, and not 24'],
  ['0 0 0 * *', 'the day of the month must be from 1 to 31, and not 0'],
  ['0 0 L * *', 'the day of the month must be from 1 to 31'],
  ['0 0 * mon *', 'the month must be from 1 to 12, and not mon'],
  ['0 0 * * 8', 'the weekday must be from 0 to 7, and not 8'],
  ['0 0 ? * 1', '"?" is no day of the month, range or step'],
  ['0,,5 * * * *', '"" is no minute'],
  ['*/0 * * * *', '"*/0" is no minute'],
  ['0 22-2 * * *', 'the range 22-2 runs backwards'],
  ['0 0 30,31 feb *', 'no such day exists'],
])('the schedule "%s" is refused: %s', ([line, why]) => {
  expect(() => calendarsOf(line)).toThrow(`The schedule "${line}" was refused: ${why}`);
});
