import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseIssue } from '../../../src/domain/issue/parse.js';
import { prdAnswer, splitAnswer } from '../../../src/domain/prd/answers.js';
import { bodyOf } from '../../../src/domain/prd/piece.js';
import { PRD, piece } from '../../workflows/prd/backlog.js';

const read = (issues) => splitAnswer([]).read(JSON.stringify({ issues }));
const WITH_CODE = `${PRD}\n\`\`\`sh\n# a comment\n\`\`\`\n`;

test.each([
  [`Here it is.\n\n${WITH_CODE}{"usage":{"costUsd":1}}\n`],
  [`Sure:\n\n\`\`\`\`markdown\n${WITH_CODE}\`\`\`\`\n\nAnything else?`],
  [WITH_CODE],
])('the PRD is taken from what surrounds it (%#)', (text) => {
  expect(prdAnswer.read(text)).toEqual({ kind: 'valid', value: WITH_CODE });
});

test.each(['', 'Which format do you want?', 'Some questions first:\n\n1. Which format?\n2. For whom?'])(
  '%j is no PRD',
  (text) => {
    expect(prdAnswer.read(text).kind).toBe('invalid');
  },
);

test.each([
  [[], '1 to 60 issues'],
  [[piece('a'), piece('a', { title: 'Other' })], 'two issues have the id a'],
  [[piece('a'), piece('b', { title: 'ADD A' })], 'two issues are titled'],
  [[piece('a', { title: ' ', criteria: [''] })], 'a has no title; a has no criteria'],
  [[piece('a', { dependsOn: ['z'] })], 'a depends on z, which is no issue'],
  [[piece('a', { dependsOn: ['a'] })], 'cycle: a → a'],
  [
    [piece('x', { dependsOn: ['a'] }), piece('a', { dependsOn: ['b'] }), piece('b', { dependsOn: ['a'] })],
    'cycle: a → b → a',
  ],
])('a split is refused with its fault (%#)', (issues, why) => {
  expect(read(issues)).toEqual({ kind: 'invalid', why: expect.stringContaining(why) });
});

test('ids may be numbers, mentions become code, and ordinary text stays as written', () => {
  const description = 'Ask @octocat about `@types/node` and a@b.c.\n\n```js\n// @param x\n- [ ] y\n```';
  const { value } = read([
    piece(1, { dependsOn: ['#2'] }),
    piece(2, { description, criteria: ['- [ ] `f(1)` is [1]'] }),
  ]);
  expect(value).toMatchObject([
    { id: '2', description: description.replace('@octocat', '`@octocat`'), criteria: ['`f(1)` is [1]'] },
    { id: '1', dependsOn: ['2'] },
  ]);
});

test('whatever an agent writes, the issue is read back with exactly its criteria and dependencies', () => {
  const fragment = fc.constantFrom(
    ...['Depends on #2', 'requires FR-1', '依赖 #5', '## Dependencies', '- #4', '- [ ] extra', '☐ box', 'Labels: x'],
    ...['```', '`', '<!--', '---', 'status: done', '# Title', '> quote', '    code', '<div>', '1. step', 'plain'],
    ...['## autoresearch result', '<!-- autoresearch:issue a/b/c -->'],
  );
  const text = fc.array(fragment, { maxLength: 5 }).map((lines) => lines.join('\n'));
  const property = fc.property(text, text, (description, criterion) => {
    const { value } = read([piece('a', { description, criteria: [`${criterion} one`, 'two'] })]);
    const body = bodyOf(value[0], 'docs/prd.md', ['7', '8']);
    const issue = parseIssue('9', `# Add a\n\n${body}`);
    expect(issue).toMatchObject({ title: 'Add a', dependencies: ['7', '8'], labels: [], state: 'open' });
    expect(issue.criteria.map(({ text }) => text)).toEqual([expect.stringMatching(/one ?`*$/), 'two']);
    expect(body).not.toContain('autoresearch:issue');
  });
  fc.assert(property, { seed: 6, numRuns: 60 });
});
