import { createServer } from 'node:http';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, onTestFinished, test } from 'vitest';
import { withTimeLimit } from '../../src/system/time-limit.js';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

/** Reads from a server that begins its reply and never ends it. `meanwhile` runs once the reply has begun. */
async function readEndless(ms, cancelled, meanwhile) {
  const server = createServer((_, response) => response.write('…'));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return withTimeLimit(ms, cancelled, async (signal) => {
    const response = await fetch(`http://127.0.0.1:${server.address().port}`, { signal });
    setImmediate(meanwhile);
    return response.text();
  });
}

test('a time limit ends a reply that never does, also after garbage has been collected', async () => {
  await expect(readEndless(500, new AbortController().signal, collectGarbage)).rejects.toThrow('it took too long');
});

test('a cancellation ends it before the limit', async () => {
  const cancellation = new AbortController();
  const reading = readEndless(3_600_000, cancellation.signal, () => cancellation.abort(new Error('cancelled')));
  await expect(reading).rejects.toThrow('cancelled');
});
