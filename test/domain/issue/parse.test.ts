import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseIssue } from '../../../src/domain/issue/parse.js';

const sample = (name) => readFileSync(new URL(`../../fixtures/issues/${name}`, import.meta.url), 'utf8');
const read = (body) => parseIssue('99', `# Title\n\n${body}`);
const criteria = (body) => read(body).criteria.map(({ text }) => text);

test('an issue with front matter keeps its title, criteria and dependency', () => {
  const issue = parseIssue('012', sample('issue-012-front-matter.md'));
  expect(issue).toMatchObject({
    id: '12',
    title: 'LOCAL-012：导出订单为 CSV',
    dependencies: ['3'],
    priority: 1,
    state: 'open',
  });
  expect(issue.criteria).toEqual([
    { id: 1, text: '`orders export --month 2026-03` 输出带表头的 CSV' },
    { id: 2, text: '金额保留两位小数' },
    { id: 3, text: '没有订单时只输出表头' },
  ]);
  expect(issue.body).toMatch(/^运营需要.*负数用于退款.*Dependencies: LOCAL-003$/s);
});

test('code blocks, scores in prose and a low result are not taken for the task or for success', () => {
  const issue = parseIssue('7', sample('issue-7-tricky-body.md'));
  expect(issue).toMatchObject({
    title: 'Retry "429 Too Many Requests" in `fetchPage`',
    dependencies: ['3', '5'],
    state: 'open',
  });
  expect(issue.criteria).toHaveLength(2);
  expect(issue.body).toMatch(/^Blocked by.*not a criterion\n```$/s);
});

test.each([
  ['#Add login\n\nbody', 'Add login'],
  ['## Add login\n\nbody', 'Add login'],
  ['Add login\nmore', 'Add login'],
  ['<!-- template -->\n\n# Add\tlogin #', 'Add login'],
  ['---\ntitle: Fix: crash in #3\n---\n## Why\nbody', 'Fix: crash in #3'],
  ['---\n# Add login\n\nNote: soon\n\n---\n', 'Add login'],
  ['```sh\n# comment\n```\n# Add login', 'Add login'],
])('the title of %j is %j', (text, title) => expect(parseIssue('1', text).title).toBe(title));

test('a title given by a tracker leaves the headings in the body', () => {
  expect(parseIssue('ABCD-1', '# Why\r\n- [ ] works', 'Given')).toMatchObject({
    id: 'ABCD-1',
    title: 'Given',
    body: '# Why\n- [ ] works',
  });
});

test.each([
  '- [ ] a\n* [x] b',
  '1) [ ] a\n2) [X] b',
  '- [ ] a\n  + [ ] b',
  '-[ ] a\n-[] b',
  '-\u00a0[\u00a0]\u00a0a\n-\u3000[ ]\u3000b',
  '1、[ ] a\n2、[ ] b',
  '[ ] a\n[ ] b',
  '\x1b[32m- [ ] a\x1b[0m\n- [ ] b',
  '> - [ ] a\n> - [ ] b',
  '- [ ] a\n- [ ]\n- [x](http://example.com)\n- [ ] b\n\n<!--\n- [ ] hidden\n-->',
  '## Depends on\n- [ ] #3\n## Done when\n- [ ] a\n- [ ] b',
])('%j has the criteria a and b', (body) => expect(criteria(body)).toEqual(['a', 'b']));

test('what lies under 5,000 quotes is read, in order', () => {
  const quoted = ['Depends on #3', '- [ ] b', '- [ ] c'].map((line) => `${'>'.repeat(5000)} ${line}`);
  const issue = read(['- [ ] a', ...quoted, '', '- [ ] d'].join('\n'));
  expect([issue.criteria.map(({ text }) => text), issue.dependencies]).toEqual([['a', 'b', 'c', 'd'], ['3']]);
});

test.each([
  ['emphasis in a link', `[${'*'.repeat(30_000)}a${'*'.repeat(30_000)}](b)`],
  ['lists on one line', `${'- '.repeat(5000)}deep`],
  ['lists and quotes', `${'- > '.repeat(5000)}deep`],
  ['indented lists', Array.from({ length: 200 }, (_, depth) => `${'  '.repeat(depth)}- deep`).join('\n')],
])('nothing is lost around %s that nest without end', (_name, nested) => {
  const issue = read(`- [ ] a\n\n${nested}\n\n- [ ] b\n\nDepends on #3`);
  expect([issue.criteria.map(({ text }) => text), issue.dependencies]).toEqual([['a', 'b'], ['3']]);
  expect(issue.body).toContain(nested);
});

test('a wrapped criterion is read whole', () => expect(criteria('- [ ] a\n  b')).toEqual(['a b']));

test.each([
  ['Depends on #3', ['3']],
  ['This is blocked by #03, #5 and #7.', ['3', '5', '7']],
  ['**Depends on:** issue 3 (the schema, see #9), [#4](http://example.com)', ['3', '4']],
  ['Dependencies: 3, 5', ['3', '5']],
  ['依赖：#3、#5', ['3', '5']],
  ['本任务依赖于LOCAL-003和`LOCAL-004`', ['3', '4']],
  ['Blocked by ABCD-12', ['ABCD-12']],
  ['## Dependencies\n- #3 schema\n- issue-004-login.md\n- Node 20\n## Notes\nLike #8', ['3', '4']],
  ['Depends on:\n- #3\n- #4\n\nLike #8', ['3', '4']],
  ['Depends on #3. Blocks #4', ['3']],
  ['Unlike #2, it depends on #3 and fixes #4', ['3']],
  ['| Depends on | #3 |', ['3']],
  ['Dependencies: none (see #4)', []],
  ['It depends on 3 services, like #4', []],
  ['This does not depend on #3, is no longer blocked by #4, 不依赖 #5', []],
  ['~~Blocked by #3~~ and write `Depends on #4`', []],
  ['Depends on UTF-8, other/repo#3, #3b82f6', []],
  ['#5 depends on #6', []],
  ['Depends on #99', []],
])('%j depends on %j', (body, ids) => expect(read(body).dependencies).toEqual(ids));

test.each([
  'depends_on: [#3, #4]',
  'dependsOn: #3, #4',
  'blocked-by:\n- 3\n- "#004"',
  'dependencies:\n\n  - LOCAL-003 # schema\n  - 4',
])('front matter %j names two dependencies', (yaml) =>
  expect(parseIssue('9', `---\n${yaml}\n---\n# T`)).toMatchObject({ dependencies: ['3', '4'], body: '' }),
);

test.each([
  ['---\nlabels: [bug, P0]\n---\n# T', ['bug', 'P0'], 0],
  ['---\nlabels: [bug, P0\n---\n# T', ['bug', 'P0'], 0],
  ['---\nlabels: [Type] Bug\n---\n# T', ['[Type] Bug'], null],
  ['---\nlabels: [priority: high]\n---\n# T', ['priority: high'], 1],
  ['---\ntags: bug, priority/low\n---\n# T', ['bug', 'priority/low'], 3],
  ['---\nlabels: [P3]\npriority: 2\n---\n# T', ['P3'], 2],
  ['# T\n**标签**：前端、low-hanging\n\n## 优先级\n高', ['前端', 'low-hanging'], 1],
  ['# T\nLabels: high-contrast', ['high-contrast'], null],
])('%j has labels %j and priority %j', (text, labels, priority) => {
  expect(parseIssue('1', text)).toMatchObject({ labels, priority });
});

describe('an earlier result block', () => {
  const bash =
    '---\n\n## 自动处理结果\n\n- **评分**: 80/100\n\n# Issue #99 实现日志\n- [ ] log\n```\n\n该 Issue 已由 autoresearch 自动实现。\n';

  test('of the bash tool closes the issue, and its log is no part of the task', () => {
    expect(read(`Task\n\n${bash}\n- [ ] added later`)).toMatchObject({
      state: 'closed',
      body: 'Task\n\n- [ ] added later',
      criteria: [{ id: 1, text: 'added later' }],
    });
  });

  test.each([
    ['## autoresearch result\n- Score: 92/100', 'closed'],
    ['## Autoresearch Result\n- **Status**: blocked\n- **Score**: 92/100', 'open'],
    ['## 自动处理结果\n- **状态**：已完成', 'closed'],
    ['```\n## autoresearch result\n- Status: completed\n```', 'open'],
  ])('%j leaves it %s', (body, state) => expect(read(body).state).toBe(state));

  test('is not seen in a section that only shares the heading', () => {
    expect(criteria('## 自动处理结果\n- [ ] 显示结果')).toEqual(['显示结果']);
  });
});

test.for(["won't fix", 'Cancelled', 'not-planned', '已取消'])(
  'a local issue whose status is %s is closed, and not done',
  (status) => {
    expect(parseIssue('1', `---\nstatus: ${status}\n---\n# A`)).toMatchObject({ state: 'closed', abandoned: true });
  },
);
