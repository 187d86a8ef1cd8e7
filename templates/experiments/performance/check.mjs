// The guard. Replace it with your tests: without one, the fastest program is one that does nothing.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';

const PRIMES_UP_TO = { 1: 0, 2: 1, 25: 9, 97: 25, 10000: 1229, 30000: 3245 };

for (const [limit, count] of Object.entries(PRIMES_UP_TO)) {
  const printed = execFileSync(process.execPath, ['primes.mjs', limit], { encoding: 'utf8' });
  assert.equal(printed, `${count}\n`, `There are ${count} primes up to ${limit}, but it printed ${printed}`);
}
