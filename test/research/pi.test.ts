import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../adapters/platforms/local/project.js';
import { causesOf, load } from './project.js';

const SAMPLE = readFileSync(new URL('../fixtures/research/pi.autoresearch.md', import.meta.url), 'utf8');
const READING = {
  dir: '.',
  goal: 'Parse faster.',
  metric: { name: 'total_ms', direction: 'minimize', target: null },
  scorer: { kind: 'command', command: './autoresearch.sh' },
  allowed: ['model.py'],
  forbidden: ['test.csv'],
  limits: [],
};

function project(files) {
  const top = folderWith({ 'model.py': '', 'test.csv': '', ...files });
  for (const name of Object.keys(files)) if (name.endsWith('.sh')) chmodSync(join(top, name), 0o755);
  return top;
}
const read = (page, more = {}) => load(project({ 'autoresearch.md': page, 'autoresearch.sh': '', ...more }));

test('the sample is found and read, and under another name too', () => {
  expect(read(SAMPLE)).toMatchObject({ ...READING, file: 'autoresearch.md', guardsByGates: true, notices: [] });
  expect(load(project({ 'research.md': SAMPLE }))).toMatchObject(READING);
});

test('research.md goes first', () => {
  expect(read(SAMPLE, { 'research.md': SAMPLE }).file).toBe('research.md');
});

test.each([
  '- **Primary**: total_ms (ms, lower is better) — a higher rate makes it smaller',
  '- **Primary (the target):** `total_ms` — the time of\n  one parse (**lower is better**)',
  '- **Secondary**: rows (higher is better)\n- Primary: `total_ms` (ms, lower)',
  '**`total_ms`** — wall time. Lower is better.',
])('the metric is read from %j', (text) => {
  expect(read(SAMPLE.replace(/- \*\*Primary.*\n.*/, text)).metric).toEqual(READING.metric);
});

test('a metric with no name or no direction is refused', () => {
  expect(causesOf(() => read(SAMPLE.replace('`total_ms`', 'time to parse it all')))).toEqual([
    expect.stringMatching(/^autoresearch.md:5: Metric cannot be/),
  ]);
  expect(causesOf(() => read(SAMPLE.replace(', lower is better', '')))).toEqual(['The metric has no direction.']);
});

test.each([
  ['Run `./autoresearch.sh` — it prints `METRIC name=value` lines.', './autoresearch.sh'],
  ['```sh\n./autoresearch.sh # measures\n./autoresearch.checks.sh\n```', './autoresearch.sh'],
  ['./autoresearch.sh prints METRIC lines', './autoresearch.sh'],
  ['`RUNS=3 bash autoresearch.sh --quick`', 'RUNS=3 ./autoresearch.sh --quick'],
  ['`./bench` prints a time, which the script wraps.', './autoresearch.sh'],
])('under How to Run, %j is %j', (text, command) => {
  expect(read(SAMPLE.replace('`./autoresearch.sh`', text)).scorer).toEqual({ kind: 'command', command });
});

test('a script that is not executable is run by bash', () => {
  const { scorer } = load(folderWith({ 'autoresearch.md': SAMPLE, 'autoresearch.sh': '' }));
  expect(scorer).toEqual({ kind: 'command', command: 'bash ./autoresearch.sh' });
});

test('the checks guard, the config caps, and no agent may change the scripts', () => {
  const page = SAMPLE.replace('- `model.py`', '- `model.py`\n- `autoresearch.sh` — the benchmark');
  expect(
    read(page, { 'autoresearch.checks.sh': '', 'autoresearch.config.json': '{"maxIterations": 7}' }),
  ).toMatchObject({
    ...READING,
    guard: './autoresearch.checks.sh',
    maxIterations: 7,
    notices: [expect.stringMatching(/^autoresearch.md:11: autoresearch.sh belongs to the experiment/)],
  });
});

test('our own keys go before the config', () => {
  const page = `${SAMPLE}- Max iterations: 3`;
  expect(read(page, { 'autoresearch.config.json': '{"maxIterations": 7}' }).maxIterations).toBe(3);
});

test('our own keys may be added', () => {
  expect(
    read(`${SAMPLE}## Constraints\n- Max iterations: 3\n- Limits: allocs < 9\n- Target: as fast as it gets`),
  ).toMatchObject({
    maxIterations: 3,
    limits: [{ name: 'allocs' }],
    metric: READING.metric,
  });
});

test('what its agent appends is advice, however long', () => {
  const notes = "## What's Been Tried\n- Metric: 12\n- Guard: `rm -r cache` helped\n## Baseline\n- Target: 5\n";
  const research = read(`${SAMPLE}${notes}## Log\n${'- A smaller buffer did not help.\n'.repeat(2000)}`);
  expect(research).toMatchObject({ ...READING, guard: null });
  expect(research.advice).toContain('Guard: `rm -r cache` helped');
  expect(research.notices).toEqual([
    expect.stringContaining('too long'),
    expect.stringMatching(/^autoresearch.md:15: /),
  ]);
});

test.each([
  ['.auto/prompt.md', '.auto/measure.sh'],
  ['auto/autoresearch.md', 'auto/autoresearch.sh'],
])('the paths in %s start from the top', (file, script) => {
  const top = project({ [file]: SAMPLE.replace('./autoresearch.sh', `./${script}`), [script]: '' });
  expect(load(top, {}, file.startsWith('.') ? undefined : file)).toMatchObject({
    ...READING,
    file,
    scorer: { command: `./${script}` },
  });
});
