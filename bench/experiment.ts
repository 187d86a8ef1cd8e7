import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import jStat from 'jstat';
import { FILES, lab, researchFile } from '../test/workflows/experiment/lab.js';
import { report } from './measure.js';
import { executionsOf, expectEnd } from './runs.js';

const ITERATIONS = 1000;
const WINDOW = 200;

/** Every tenth change is a gain. It starts no interpreter, so nearly all of an iteration's time is the product's. */
const AGENT = `wc -c >> "$1/prompts"
n=$AUTORESEARCH_ROUND
echo "$((n % 10 == 0 ? 5000 - n : 5000 + n)) 0 green" > src/knobs
echo "{\\"hypothesis\\": \\"Setting number $n will take less time\\"}"
`;

const { mean } = jStat;
/** The first window begins once the prompt's history has filled. */
const growth = (values: number[]) => mean(values.slice(-WINDOW)) / mean(values.slice(20, 20 + WINDOW));

export default async function experimentBench() {
  console.log(`The experiment loop: ${ITERATIONS} iterations, with an instant agent and a noise-free evaluator`);
  const box = lab({ files: { ...FILES, 'src/knobs': '5000 0 green\n', 'research.md': researchFile() } });
  const inFolder = (name: string) => join(box.folder, name);
  const linesOf = (name: string) => readFileSync(inFolder(name), 'utf8').split('\n').slice(0, -1);
  writeFileSync(inFolder('agent.sh'), AGENT);
  box.configure({ agents: ['sh'], customAgents: { sh: { command: ['/bin/sh', inFolder('agent.sh'), box.folder] } } });
  box.commit({ 'evaluate.sh': `echo >> ${inFolder('runs')}\n${FILES['evaluate.sh']}` });

  const result = await box.optimize('--max-iterations', String(ITERATIONS));
  const rows = box.results();
  expectEnd({ ...result, rows: rows.length }, { status: 'completed', kept: ITERATIONS / 10, rows: ITERATIONS + 1 });
  const times = rows.map(({ timestamp }) => Date.parse(timestamp) / 1000);
  const seconds = times.slice(1).map((time, index) => time - times[index]);
  const prompts = linesOf('prompts').map(Number);
  // The last execution ended before it was full.
  const executions = (await executionsOf(box, result.run)).slice(0, -1);
  const bytes = executions.map(({ bytes }) => bytes);

  // The baseline takes three, and the final measurement two.
  report('evaluations per iteration', (linesOf('runs').length - 3 - 2) / ITERATIONS, '', { atMost: 1 });
  report('time per iteration, agent and evaluator included', mean(seconds), 's', { atMost: 0.5 });
  report(`time per iteration, last ${WINDOW} over first`, growth(seconds), 'x', { atMost: 1.25 });
  report('largest prompt', Math.max(...prompts) / 1000, 'KB');
  report(`prompt size, last ${WINDOW} over first`, growth(prompts), 'x', { atMost: 1.1 });
  report('longest history', Math.max(...executions.map(({ events }) => events)), 'events');
  report('largest history', Math.max(...bytes) / 1e6, 'MB');
  report('history size, last execution over second', bytes.at(-1) / bytes[1], 'x', { atMost: 1.1 });
}
