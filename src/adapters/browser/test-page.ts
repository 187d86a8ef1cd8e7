import * as z from 'zod';
import { count, duration, oneLine } from '../../domain/text/text.js';
import { TEST_PAGE } from '../../domain/ui/settings.js';
import { go, type Visit } from './visit.js';

const Results = z.array(z.object({ name: z.string(), passed: z.boolean(), error: z.unknown().optional() })).min(1);
const CONVENTION = 'When its tests have finished, it must set window.testResults = [{ name, passed, error }, …].';

/** Adds each failed test to the visit's errors, and returns their number. Null when the page threw instead. */
export async function runTestPage(visit: Visit): Promise<number | null> {
  const { page, errors, tour } = visit;
  const threw = new Promise<null>((resolve) => page.once('pageerror', () => resolve(null)));
  await go(visit, `/${TEST_PAGE}`);
  const reported = page.waitForFunction('window.testResults?.length !== 0 && window.testResults').catch(() => {
    throw new Error(`It gave no result within ${duration(tour.waitMs)}. ${CONVENTION}`);
  });
  const handle = await Promise.race([reported, threw]);
  if (!handle) return null;
  const results = Results.safeParse(await handle.jsonValue()).data;
  if (!results) throw new Error(`Its results have the wrong shape. ${CONVENTION}`);
  const failed = results.filter(({ passed }) => !passed);
  for (const { name, error } of failed) errors.add(oneLine(`Failed: ${name}${error ? `: ${error}` : ''}`));
  console.log(`${TEST_PAGE}: ${count(results.length, 'test')}, ${failed.length} failed`);
  return failed.length;
}
