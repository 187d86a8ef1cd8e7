import { expect, test } from 'vitest';
import { readRubric } from '../../src/research/rubric.js';
import { folderWith } from '../adapters/platforms/local/project.js';
import { causesOf, load } from './project.js';

const read = (text) => readRubric(folderWith({ 'r.md': text }), 'r.md');
const CASES = '## Cases\n- One\n';
const items = (count) => Array.from({ length: count }, (_, n) => `- Is it ${n}?\n`).join('');

test('cases keep their Markdown, and checks and vetoes are numbered together', () => {
  const text = `# Rubric\nCombine: min\n## Cases\n### Checks\nFix this:\n\n- a\n- Combine: b\n\n#### More\nc\n### Fenced\n\`\`\`\n## Vetoes\n\`\`\`
## Vetoes\n- Is it rude?\n## Checks\n1. Is it short\n   and clear?\n## Reader questions (1 to 10)\n- Useful?`;
  expect(read(text)).toEqual({
    notices: [],
    rubric: {
      path: 'r.md',
      combine: 'min',
      cases: [
        { name: 'Checks', input: 'Fix this:\n\n- a\n- Combine: b\n\n#### More\nc' },
        { name: 'Fenced', input: '## Vetoes' },
      ],
      checks: [
        { id: 1, text: 'Is it short and clear?', command: null, veto: false },
        { id: 2, text: 'Is it rude?', command: null, veto: true },
      ],
      readerQuestions: ['Useful?'],
    },
  });
});

test('Chinese headings are read', () => {
  const { rubric } = read(
    '## 测试用例\n- 写一句问候\n## 检查项\n- 有称呼吗？`grep -q 你`\n## 一票否决\n- 有脏话吗？\n## 读者问题\n- 亲切吗？\n## 汇总方式\n最小值',
  );
  expect(rubric).toMatchObject({
    cases: [{ name: 'case 1', input: '写一句问候' }],
    checks: [{ text: '有称呼吗？', command: 'grep -q 你' }, { veto: true }],
    readerQuestions: ['亲切吗？'],
    combine: 'min',
  });
});

test.each([
  ['`grep -q a`', 'grep -q a'],
  ['Has it an a? `grep -q a`', 'grep -q a'],
  ['It has an a. Command: `grep -q a`', 'grep -q a'],
  ['It has an a\n  - Command: `grep -q a`', 'grep -q a'],
  ['Has it an a?\n  ```\n  grep -q a\n  ```', 'grep -q a'],
  ['Does it mention `npm publish`?', null],
  ['Does it say to run: `npm publish`', null],
  ['Does it show this command: `npm publish`', null],
  ['Is it kind? `it must be kind`', null],
])('the check %j runs %j', (check, command) => {
  expect(read(`${CASES}## Checks\n- ${check}`).rubric.checks).toMatchObject([{ command }]);
});

test.each([
  ['## Cases\n### B (held out)\nb\n### A\na', 'B', 'b'],
  ['## Cases\n### A\na\n### **Held-out:** B\nb', 'B', 'b'],
  ['## Cases\n### A\na\n### B — holdout\nb', 'B', 'b'],
  ['## Cases\n- a\n- [held out] b', 'case 2', 'b'],
  ['## Cases\n- Hold out a hand\n- b (held out)', 'case 2', 'b'],
  ['## Cases\n### A\na\n## Held-out cases\n### B\nb', 'B', 'b'],
  ['## Cases (held out)\n- b\n## Cases\n- a', 'case 1', 'b'],
  ['## Cases\n- a\n## Holdout\n- b', 'case 2', 'b'],
  ['## 用例\n### 甲\na\n### 乙（留出）\nb', '乙', 'b'],
  ['## 用例\n- a\n## 留出用例\n- b', 'case 2', 'b'],
])('the owner holds out one case with %j', (cases, name, input) => {
  const { rubric } = read(`${cases}\n## Checks\n- A?`);
  expect(rubric.cases).toHaveLength(2);
  expect(rubric.cases.filter(({ heldOut }) => heldOut)).toEqual([{ name, input, heldOut: true }]);
});

test('a single case gets a notice that none is held out', () => {
  expect(read(`${CASES}## Checks\n- A?`).notices).toEqual([expect.stringContaining('none is held out')]);
});

test('more than ten checks or six reader questions get a notice', () => {
  const notices = (checks, questions) =>
    read(`${CASES}- Two\n## Checks\n${items(checks)}## Questions\n${items(questions)}`).notices;
  expect(notices(10, 6)).toEqual([]);
  expect(notices(11, 7)).toEqual([expect.stringContaining('11 checks'), expect.stringContaining('7 reader questions')]);
});

test.each([
  ['# Empty', [/no case/, /nothing to score/]],
  [`${CASES}## Checks\n- A?\n## Vetoe\n- B?`, [/^r.md:5: unknown heading/]],
  [`${CASES}## Checks\n- A?\n\nB?`, [/^r.md:6: this is not in a list/]],
  [`Combine: max\n${CASES}## Checks\n- A?`, [/^r.md:1: Combine/]],
  [`Combin: min\n${CASES}## Checks\n- A?`, [/^r.md:1: unknown/]],
  ['## Cases\n### A\n### A\nx\n## Checks\n- A?', [/^r.md:2: .*empty/, /^r.md:3: two cases/]],
  [`${CASES}## Checks\n${items(41)}`, [/41 checks/]],
  ['## Held out\n- a\n## Checks\n- A?', [/holds out every case/]],
  ['x'.repeat(70_000), [/larger than/]],
])('a rubric that cannot be scored as meant is refused (%#)', (text, causes) => {
  expect(causesOf(() => read(text))).toEqual(causes.map((cause) => expect.stringMatching(cause)));
});

test('a rubric sets the metric, and excludes an evaluator', () => {
  const research = 'Goal: Better\n\n- Rubric: [it](r.md)\n- Allowed: SKILL.md\n';
  const project = (more) => folderWith({ 'a/research.md': research + more, 'a/r.md': `${CASES}## Checks\n- A?` });
  expect(load(project(''), {}, 'a/research.md')).toMatchObject({
    metric: { name: 'score', direction: 'maximize', target: { comparison: '>=', value: 0.8 } },
    scorer: { kind: 'rubric', rubric: { path: 'a/r.md' } },
  });
  const causes = causesOf(() => load(project('- Evaluator: `e`\n- Target: >= 80'), {}, 'a/research.md'));
  expect(causes).toEqual([expect.stringContaining('md:5 an evaluator'), expect.stringContaining('md:6: Target')]);
});
