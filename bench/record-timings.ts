// `npx tsx bench/record-timings.ts > bench/timings.txt`, while the machine has other work to do.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { timed } from './measure.js';

const READINGS = 2000;
const PAUSE_MS = 250;
const input = readFileSync(process.execPath).subarray(0, 1_500_000);

console.log(
  `# Wall-clock milliseconds of \`gzip -6\` on 1.5 MB, in order, ${PAUSE_MS} ms apart, on ${availableParallelism()} cores.`,
);
for (let count = 0; count < READINGS; count++) {
  const seconds = await timed(() => execFileSync('gzip', ['-6'], { input, stdio: ['pipe', 'ignore', 'inherit'] }));
  console.log((1000 * seconds).toFixed(2));
  await sleep(PAUSE_MS);
}
