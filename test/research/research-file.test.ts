import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { RESEARCH_FLAGS } from '../../src/research/flags.js';
import { folderWith } from '../adapters/platforms/local/project.js';
import { causesOf, load } from './project.js';

const sample = (name) => readFileSync(new URL(`../fixtures/research/${name}.research.md`, import.meta.url), 'utf8');
const read = (text, flags = {}) => load(folderWith({ 'research.md': text, 'dedupe.py': '', Makefile: '' }), flags);
const NEEDED = { goal: 'Faster', metric: 'ms', direction: 'minimize', evaluator: 'node e.js', allowed: ['dedupe.py'] };
/** Reads `text`, with flags for whatever else is required. */
const partly = (text, ...own) =>
  read(text, Object.fromEntries(Object.entries(NEEDED).filter(([key]) => !own.includes(key))));

describe('the samples', () => {
  test('plain keys set everything, and only dedupe.py may change', () => {
    expect(read(sample('plain'))).toEqual({
      tag: 'faster-de-duplication',
      dir: '.',
      file: 'research.md',
      goal: 'Make `dedupe()` fast on a million rows.',
      metric: { name: 'median_time_s', direction: 'minimize', target: { comparison: '<', value: 0.2 } },
      scorer: { kind: 'command', command: 'python evaluate.py' },
      allowed: ['dedupe.py'],
      forbidden: ['test_dedupe.py', 'evaluate.py'],
      advice: ['Allowed to modify: dedupe.py (the algorithm only)', "Forbidden: the function's signature"],
      guard: 'python -m pytest',
      guardsByGates: false,
      limits: [],
      holdout: null,
      holdoutFiles: [],
      parallel: 1,
      keepPolicy: 'score_improvement',
      noiseRuns: 3,
      minDelta: { amount: 2, percent: true },
      simplicity: { percent: 0.1, lines: 20 },
      maxIterations: 15,
      evaluationMs: 300_000,
      iterationBudget: { tokens: null, costUsd: null },
      notices: [expect.stringMatching(/^research.md:21: "the function's signature".*not enforced/)],
    });
  });

  test('a prose guard is told to the agent, with a notice, and is not run', () => {
    const { guard, allowed, advice, notices } = read(sample('bold'));
    expect({ guard, allowed }).toEqual({ guard: null, allowed: ['rules/*.yaml', 'src/route.mjs'] });
    expect(advice).toContain('Guard: Do not look at the test split; keep the rules readable');
    expect(notices).toContainEqual(expect.stringMatching(/^research.md:16: .*Guard.*not enforced/));
  });

  test('values under headings are read, and what is missing is named', () => {
    expect(causesOf(() => read(sample('headings')))).toEqual([
      'No evaluator or rubric is given.',
      'No allowed files are listed.',
    ]);
    expect(read(sample('headings'), { evaluator: 'size', allowed: ['src/'] })).toMatchObject({
      metric: { name: 'bundle_kb', direction: 'minimize', target: { comparison: '<', value: 90 } },
      guard: 'npm test',
      maxIterations: 10,
    });
  });

  test('History rows are not input, however many', () => {
    const rows = Array.from({ length: 5000 }, (_, n) => `| ${n} | Guard: rm x; Max iterations: 3 | 1 | keep | now |\n`);
    expect(read(`${sample('plain')}${rows.join('')}\nMetric: other\n`)).toEqual(read(sample('plain')));
  });
});

test.each(['# Research: faster history search', '## History\n## Notes'])('a table after %j is advice', (start) => {
  expect(partly(`${start}\n\n| 1 | the hot loop |`).advice).toEqual(['| 1 | the hot loop |']);
});

test('the rows that a run writes under a bold History are not input', () => {
  const table = '**History**\n\n| # | Change |\n|---|---|\n';
  expect(partly(table + '| 1 | a smaller buffer |\n'.repeat(2000)).advice).toEqual(partly(table).advice);
});

test('Chinese keys and full-width punctuation are read, also from UTF-16 with CRLF', () => {
  const text = `# 研究：更快的去重\n## 一、目标\n让去重更快。\n## 成功指标\n- **指标：** 耗时（越小越好）\n- 目标：＜ ０.２\n## 约束
- 评估器：python 评估.py\n- 守卫：不要修改测试\n- 最大迭代次数：15 次\n- 时间预算：2分钟\n- 允许修改：dedupe.py（仅算法）、src/ 和 lib/*.py\n`;
  const research = read(iconv.encode(text.replaceAll('\n', '\r\n'), 'utf16le', { addBOM: true }));
  expect(research).toMatchObject({
    goal: '让去重更快。',
    metric: { name: '耗时', direction: 'minimize', target: { comparison: '<', value: 0.2 } },
    scorer: { command: 'python 评估.py' },
    guard: null,
    maxIterations: 15,
    evaluationMs: 120_000,
    allowed: ['dedupe.py', 'src', 'lib/*.py'],
  });
  expect(research.tag).toMatch(/^experiment-[0-9a-f]{6}$/);
  expect(read(text.replace('15 次', '9')).tag).toBe(research.tag);
  expect(read(text.replace('更快的去重', '更快的排序')).tag).not.toBe(research.tag);
});

test.each([
  ['- Guard: `npm test` (all of them)', 'npm test'],
  ['- Guard: `npm test` must pass', 'npm test'],
  ['- Guard: pytest -k "not slow" tests/__init__.py', 'pytest -k "not slow" tests/__init__.py'],
  ['- Guard: make test', 'make test'],
  ['- Guard: go test ./...', 'go test ./...'],
  ['- Guard: npx eslint .', 'npx eslint .'],
  ['- Guard: ./check', './check'],
  ['- Guard:\n  - `npm test`\n  - `a; b`', 'npm test && (\na; b\n)'],
  ['**Guard:**\n\n```sh\n$ npm test\n$ npm run lint\n```', 'set -e\nnpm test\nnpm run lint'],
  ['## GUARD\nThe tests must stay green.\n\nCommand: `npm test`', 'npm test'],
  ['| Key | Value |\n|---|---|\n| Guard | `npm test` |', 'npm test'],
  ['---\nguard: "npm test"\nmax_iterations: 3\n---', 'npm test'],
  ['\x1b[32m- **Guard:**\u00a0npm\u00a0test\x1b[0m', 'npm test'],
  ['- Guard: `node guard.mjs green`', 'node guard.mjs green'],
  ['- Guard: `! grep -q never a.py`', '! grep -q never a.py'],
  ['- Guard: none', null],
  ['<!-- - Guard: npm test -->', null],
  ['```\nGuard: npm test\n```', null],
])('the guard in %j is %j', (text, guard) => {
  expect(partly(text).guard).toBe(guard);
});

test.each([
  'make sure the tests pass',
  'make nothing slower',
  'python tests must pass',
  'go easy on memory',
  'Never run `rm -rf build`',
  '`config.json` must stay valid',
  '`do not touch the tests`',
  'npm test 必须通过',
  'rm nothing',
  '`Keep tests`',
  '`npm test must pass`',
  'src/api.py stays as it is',
  'avoid using --force',
  'memory < 2 GB',
])('prose is never a command: %s', (text) => {
  expect(partly(`- Guard: ${text}`)).toMatchObject({ guard: null, advice: [`Guard: ${text}`] });
  expect(causesOf(() => partly(`\n- Evaluator: ${text}`, 'evaluator'))).toEqual([
    expect.stringMatching(/^research.md:2: Evaluator cannot/),
  ]);
});

test.each([
  ['- Allowed: src/**/*.{ts,js}, pkg/__init__.py and Makefile', ['src/**/*.{ts,js}', 'pkg/__init__.py', 'Makefile']],
  [
    '## Allowed files\n- a.py: the loop\n- `my notes.md` — wording, and tone\n- src\\b.py',
    ['a.py', 'my notes.md', 'src/b.py'],
  ],
  ['Allowed:\n- a.py\n- b.py\n\nMax iterations: 3', ['a.py', 'b.py']],
  ['- Allowed:\n  ```\n  a.py # hot\n  b.py\n  ```', ['a.py', 'b.py']],
  ['- Allowed: `a.py`, but not `b.py`, `c.py`', ['a.py']],
  ['## Allowed\n- a.py\n\nBut do not touch:\n- b.py', ['a.py']],
  ['- Allowed: a.py\n- b.py is only for reading', ['a.py']],
  ['- Allowed: .', ['**']],
])('the allowed files in %j are %j', (text, allowed) => {
  expect(partly(text, 'allowed').allowed).toEqual(allowed);
});

test.each([
  ['- Max iterations: 5\n- Max iterations: 6', [], /^research.md:2: .*"6".*"5" at research.md:1/],
  ['- Guard: `a`\n- Guard: `b`', [], /^research.md:2: Guard/],
  ['\n- Target: > 5', [], /^research.md:2: .*contradicts the direction/],
  ['- Target: < 1,5', [], /^research.md:1: Target cannot be "< 1,5"/],
  ['- Target: < 90k', [], /^research.md:1: Target/],
  ['- Min delta: 1,5', [], /^research.md:1: Min delta/],
  ['- Max iterations: 0', [], /^research.md:1: Max iterations/],
  ['- Max iteration: 5', [], /^research.md:1: unknown key "Max iteration"/],
  ['- Max iterations = 5', [], /^research.md:1: .*colon/],
  ['## Gaurd\n`npm test`', [], /^research.md:1: unknown key "Gaurd"/],
  ['- Time budget per experiment: 5', [], /^research.md:1: Time budget/],
  ['- Token or cost budget per experiment: 5', [], /^research.md:1: Token or cost/],
  ['- Holdout: the test split', [], /^research.md:1: Holdout/],
  ['- Metric: latency, memory', ['metric'], /^research.md:1: Metric/],
  ['## Metrics\n- latency\n- memory', ['metric'], /^research.md:3: Metric/],
  ['- Allowed: anything that helps', ['allowed'], /^research.md:1: .*no usable path/],
  ['- Allowed: a.py, ../b.py', ['allowed'], /^research.md:1: .*"..\/b.py"/],
  ['- Allowed: t/a.py\n- Forbidden: t/', ['allowed'], /^research.md:1: t\/a.py is both/],
  ['- Limits: mb < 1,5', [], /^research.md:1: Limits/],
  ['- Limits: mb = 5', [], /^research.md:1: Limits/],
  ['## Limits\n- 100 < mb < 500', [], /^research.md:2: Limits/],
  ['- Parallel: 17', [], /^research.md:1: Parallel/],
  ['- Parallel: 0', [], /^research.md:1: Parallel/],
  ['- Holdout files: the test split', [], /^research.md:1: Holdout files/],
  ['- Tag: fast-best', [], /^research.md:1: Tag/],
])('%j is refused, by its line', (text, own, message) => {
  expect(causesOf(() => partly(text, ...own))).toEqual([expect.stringMatching(message)]);
});

test('a title names the run below front matter too, and a later heading does not', () => {
  const keys = 'goal: Go\nmetric: ms\ndirection: minimize\nevaluator: node e.js\nallowed: [a.py]\n';
  expect(read(`---\n${keys}---\n\n# Faster sort\n`)).toMatchObject({ tag: 'faster-sort', allowed: ['a.py'] });
  expect(read(`${keys}\n# Notes\n`).tag).toBe('ms');
});

test('other prose is advice, but nothing about the holdout is', () => {
  const text = '## Context\nIt runs on ARM.\n- Timeout: 30 s\n## Holdout\n`node h.js` (seed 7)\n\nIt uses seed 7.';
  expect(partly(text)).toMatchObject({
    holdout: 'node h.js',
    advice: ['It runs on ARM.', 'Timeout: 30 s'],
    notices: [expect.stringContaining('"Timeout" is not a setting')],
  });
});

test.each(['- Command: `node h.js`\n- Data: hidden.csv', '`node h.js`\n### Data\nIt is in hidden.csv.'])(
  'no agent is told of %j under Holdout',
  (body) => {
    const text = `## Holdout\n${body}\n## Notes\nBe bold.`;
    expect(partly(text)).toMatchObject({ holdout: 'node h.js', advice: ['Be bold.'] });
  },
);

test('a direction may stand alone under the metric, and a sentence may start with a key', () => {
  const text = '## Metric\nqps\n\nHigher is better.\n## Notes\nIterations 3 and 4 were slow.';
  expect(partly(text, 'metric', 'direction').metric).toEqual({ name: 'qps', direction: 'maximize', target: null });
});

test('one budget key takes tokens and dollars', () => {
  const { iterationBudget } = partly('- Token or cost budget per experiment: 50,000 tokens or $0.50');
  expect(iterationBudget).toEqual({ tokens: 50_000, costUsd: 0.5 });
});

test.each([
  'Limits: memory_mb < 500, `size` <= 1,000 kB and recall ≥ 0.9.',
  '- **Limits:**\n  - `memory_mb < 500` (the peak)\n  - size at most 1000kB\n  - recall >= 0.9 because users count on it',
  '## Limits\nNo GPU.\n\n| Number | Bound |\n|---|---|\n| memory_mb | < 500 |\n\nsize <= 1000 kB; recall >= 0.9',
  '限制：memory_mb＜５００，size 不超过 1000 kB、recall 至少 0.9。',
])('three limits are read from %j', (text) => {
  expect(partly(text).limits).toEqual([
    { name: 'memory_mb', comparison: '<', value: 500 },
    { name: 'size', comparison: '<=', value: 1000, unit: 'kB' },
    { name: 'recall', comparison: '>=', value: 0.9 },
  ]);
});

test('a section of prose that is called Limits is advice', () => {
  expect(partly('## Limits\n- No new packages\n- Keep memory < 2 GB\n- Max iterations: 3')).toMatchObject({
    limits: [],
    maxIterations: 3,
    advice: ['No new packages', 'Limits: Keep memory < 2 GB'],
    notices: [expect.stringMatching(/^research.md:3: .*not enforced/)],
  });
});

test('a target and Min delta keep their units', () => {
  expect(partly('Target: < 0.5s\nMin delta: 5 ms')).toMatchObject({
    metric: { target: { comparison: '<', value: 0.5, unit: 's' } },
    minDelta: { amount: 5, percent: false, unit: 'ms' },
  });
});

test.each([
  ['', {}, true],
  ['Guard: keep it readable', {}, true],
  ['Guard: default', {}, true],
  ['Guard: `npm test`', {}, false],
  ['Guard: None (it has no tests).', {}, false],
  ['Guard: `npm test`', { guard: 'none' }, false],
])('with %j and %j, that the gates guard is %j', (text, flags, guardsByGates) => {
  expect(read(text, { ...NEEDED, ...flags }).guardsByGates).toBe(guardsByGates);
});

test.each([
  'Holdout files: `hidden/`, h.csv (seed 7)',
  '## Holdout\n- Command: `node h.js`\n- Files: hidden/ and h.csv',
])('the files in %j are held out and forbidden, and nothing is told of them', (text) => {
  const files = ['hidden', 'h.csv'];
  expect(partly(text)).toMatchObject({ holdoutFiles: files, forbidden: files, advice: [] });
});

test('every flag wins over the file', () => {
  const program = new Command();
  for (const { flag } of RESEARCH_FLAGS) program.option(flag);
  const typed = `--goal Go --metric qps --direction maximize --target 9 --evaluator ./e --allowed a.py,b.py --forbidden c/
    --guard none --holdout ./h --keep-policy pass-only --noise-runs 2 --min-delta 1e-3 --max-iterations 4 --time-budget 90s
    --token-budget 50k --cost-budget 1.5 --simplicity 1%/50 --tag mine --limits mb<5 --holdout-files h.csv --parallel 4`;
  expect(read(sample('plain'), program.parse(typed.split(/\s+/), { from: 'user' }).opts())).toMatchObject({
    goal: 'Go',
    metric: { name: 'qps', direction: 'maximize', target: { comparison: '>=', value: 9 } },
    scorer: { command: './e' },
    allowed: ['a.py', 'b.py'],
    forbidden: ['c', 'h.csv'],
    holdoutFiles: ['h.csv'],
    limits: [{ name: 'mb', comparison: '<', value: 5 }],
    parallel: 4,
    guard: null,
    holdout: './h',
    keepPolicy: 'pass_only',
    noiseRuns: 2,
    minDelta: { amount: 0.001, percent: false },
    maxIterations: 4,
    evaluationMs: 90_000,
    iterationBudget: { tokens: 50_000, costUsd: 1.5 },
    simplicity: { percent: 1, lines: 50 },
    tag: 'mine',
  });
});

test('flags need no file, and one error lists all that is missing', () => {
  expect(load(folderWith(), NEEDED)).toMatchObject({ file: null, dir: '.', tag: 'ms' });
  const causes = causesOf(() => load(folderWith(), { goal: 'Less time' })).join(' ');
  expect(causes).toMatch(/no research.md.*No metric.*no direction.*No evaluator or rubric.*No allowed files/);
  expect(causesOf(() => load(folderWith(), { evaluator: 'sh a.sh' })).join(' ')).toContain('No goal');
  expect(causesOf(() => load(folderWith()))).toEqual([expect.stringContaining('no research.md')]);
});

test('the file is found here or at the top, and its paths start from its folder', () => {
  const text = sample('plain').replace(/^# .*/, '');
  const top = folderWith({ 'research.md': text, 'lab/research.md': text, 'docs/a.md': '' });
  const inLab = { dir: 'lab', file: 'lab/research.md', allowed: ['lab/dedupe.py'], tag: 'lab' };
  expect(load(top, {}, undefined, join(top, 'lab'))).toMatchObject(inLab);
  expect(load(top, {}, 'lab/research.md')).toMatchObject(inLab);
  expect(load(top, {}, undefined, join(top, 'docs'))).toMatchObject({ dir: '.', tag: 'median-time-s' });
  expect(causesOf(() => load(top, {}, 'gone.md'))).toEqual([`${top}/gone.md does not exist.`]);
  expect(causesOf(() => load(join(top, 'docs'), {}, '../research.md'))).toEqual([
    expect.stringContaining('outside the project'),
  ]);
});
