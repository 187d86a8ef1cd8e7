import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { awakeClock } from '../../src/adapters/jobs/clock.js';
import { openHome } from '../../src/system/home.js';

function onMac() {
  const { platform } = process;
  Object.defineProperty(process, 'platform', { value: 'darwin' });
  onTestFinished(() => Object.defineProperty(process, 'platform', { value: platform }));
  const HOME = mkdtempSync(join(process.env.AUTORESEARCH_TEST_ROOT, 'mac-'));
  return { HOME, usual: join(HOME, '.local/state/autoresearch') };
}

test('the default home has no space in its path', () => {
  const { HOME, usual } = onMac();
  expect(openHome({ HOME }).dir).toBe(usual);
});

test("0.1.0's home is used while a run is open in it, and then moves, with its old paths still good", () => {
  const { HOME, usual } = onMac();
  const old = openHome({ AUTORESEARCH_HOME: join(HOME, 'Library/Application Support/autoresearch') });
  mkdirSync(join(old.dir, 'open'));
  writeFileSync(join(old.dir, 'open/run.json'), '{}');
  expect(openHome({ HOME })).toEqual(old);

  rmSync(join(old.dir, 'open/run.json'));
  for (const _ of [1, 2]) expect(openHome({ HOME })).toEqual({ ...old, dir: usual });
  expect([realpathSync(old.dir), readFileSync(join(old.dir, 'key'), 'utf8')]).toEqual([usual, old.key]);
});

test("a job's clock leaves out the time in which the machine slept", () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => vi.useRealTimers());
  const elapsed = awakeClock();
  const readings = [500, 500, 8 * 3_600_000, 500].map((ms) => vi.advanceTimersByTime(ms) && elapsed());
  expect(readings).toEqual([500, 1000, 1000, 1500]);
});
