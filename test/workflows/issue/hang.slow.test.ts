import { expect, test } from 'vitest';
import { sandbox } from '../../support/sandbox.js';
import { HAPPY, PROJECT, sub } from '../../support/scenario.js';

test("the test of a fix for a hang is proof, and is not waited for until the gate's timeout", async () => {
  const box = sandbox({
    files: { ...PROJECT, ...sub('', '{ Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0); }') },
    script: HAPPY,
    config: { gates: { test: 'node --test' }, timeouts: { gate: '1h' } },
  });
  const proof = [{ test: expect.stringContaining('test/sub.test.js') }];
  expect(await box.start()).toMatchObject({ status: 'completed', agentCalls: 2, doubts: [], proof });
}, 180_000);
