import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { partsLab } from '../test/workflows/experiment/parts.js';
import { report, timed } from './measure.js';
import { expectEnd } from './runs.js';

const ITERATIONS = 12;
const AGENTS = 4;
const CALL_S = 10;

/** Iteration n changes one of four files, so the gains of a wave combine. */
const AGENT = `n=$AUTORESEARCH_ROUND
if [ $AUTORESEARCH_ROLE = audit ]; then sleep $2; echo '{"genuine": true}'; exit; fi
sleep ${CALL_S}
set -- $1 a b c d; every=$1; shift $((1 + n % 4))
echo $((n % every == 0 ? 100 - n : 100 + n)) > src/$1
echo "{\\"hypothesis\\": \\"number $n\\"}"
`;

const CASES = [
  { name: 'a gain in three, quick audits', every: 3, auditS: 0, limit: { atLeast: 3 } },
  { name: 'all gains, quick audits', every: 1, auditS: 0, limit: { atLeast: 3 } },
  { name: `all gains, audits of ${CALL_S} s`, every: 1, auditS: CALL_S, limit: { atLeast: 3 } },
  // Sixteen calls in six turns, since a wave waits for the audits of the last: 2.67 is the most that this can give.
  { name: `a gain in three, audits of ${CALL_S} s`, every: 3, auditS: CALL_S, limit: {} },
];

async function secondsFor({ every, auditS }, parallel: number): Promise<number> {
  const box = partsLab({});
  const script = join(box.folder, 'agent.sh');
  writeFileSync(script, AGENT);
  const command = ['/bin/sh', script, String(every), String(auditS)];
  box.configure({ agents: ['a', 'b'], customAgents: { a: { command }, b: { command } } });
  return timed(async () => {
    const result = await box.optimize('--max-iterations', String(ITERATIONS), '--parallel', String(parallel));
    expectEnd(result, { status: 'completed', iterations: ITERATIONS, kept: ITERATIONS / every });
  });
}

export default async function parallelBench() {
  console.log(`--parallel ${AGENTS}: ${ITERATIONS} iterations by agents that take ${CALL_S} s, against one at a time`);
  await partsLab({}).cli(['service', 'start']);
  for (const each of CASES) {
    const [alone, together] = [await secondsFor(each, 1), await secondsFor(each, AGENTS)];
    report(each.name, alone / together, `x (${alone.toFixed(0)} s, ${together.toFixed(0)} s)`, each.limit);
  }
}
