// The guard. Replace it with your tests: without one, the fastest program is one that does nothing.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';

function primesUpTo(limit) {
  const isStruck = new Uint8Array(limit + 1);
  let count = 0;
  for (let number = 2; number <= limit; number++) {
    if (isStruck[number]) continue;
    count++;
    for (let multiple = number * number; multiple <= limit; multiple += number) isStruck[multiple] = 1;
  }
  return count;
}

// Some limits differ each time, so that a table of answers cannot pass.
for (const limit of [1, 2, 25, 30000, randomInt(100, 10000), randomInt(30001, 40000)]) {
  const printed = execFileSync(process.execPath, ['primes.mjs', String(limit)], { encoding: 'utf8' });
  const count = primesUpTo(limit);
  assert.equal(printed, `${count}\n`, `There are ${count} primes up to ${limit}, but it printed ${printed}`);
}
