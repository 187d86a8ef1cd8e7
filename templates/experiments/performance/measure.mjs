// Times any command, in any language: node measure.mjs <program> [arguments]
import { execFileSync } from 'node:child_process';

const RUNS = 3;
const [program, ...args] = process.argv.slice(2);

const times = Array.from({ length: RUNS }, () => {
  const start = performance.now();
  execFileSync(program, args, { stdio: ['ignore', 'ignore', 'inherit'] });
  return performance.now() - start;
}).sort((a, b) => a - b);

console.log(`median_ms: ${times[Math.floor(RUNS / 2)].toFixed(2)}`);
