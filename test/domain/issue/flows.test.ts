import { expect, test } from 'vitest';
import { markdownOfRichText } from '../../../src/adapters/platforms/common/rich-text.js';
import { describeOutcome } from '../../../src/domain/delivery/change-text.js';
import { withResultBlock } from '../../../src/domain/delivery/result-block-writing.js';
import { issueFrom } from '../../../src/domain/issue/hosted.js';
import { parseIssue } from '../../../src/domain/issue/parse.js';
import { taskOf, wordingOf } from '../../../src/domain/loop/standing.js';
import { summaryWith } from '../../adapters/platforms/local/project.js';

const fence = (text, language = 'yaml') => `\`\`\`${language}\n${text}\n\`\`\``;
const indented = (text, by = '  ') => text.replace(/^/gm, by);
const issueWith = (text) => `# Clear\n\n${text}\n\n- [ ] The list can be cleared\n`;
const flowsIn = (text) => parseIssue('1', issueWith(text)).flows;
const hosted = (body, ...comments) =>
  issueFrom({
    id: '1',
    title: 'A',
    body,
    labels: [],
    dependencies: [],
    comments: comments.map((body) => ({ author: 'kim', body })),
  });

const LIST = '- { type: Tea, into: Item }\n- click: Clear\n- expectNot: Tea';
const STEPS = [{ type: 'Tea', into: 'Item' }, { click: 'Clear' }, { expectNot: 'Tea' }];
const NAMED = `clear it:\n${indented(LIST)}`;
const KEYED = `flows:\n${indented(NAMED)}`;
const FLOW = { name: 'clear it', steps: STEPS };

test.for([
  fence(KEYED),
  fence(KEYED, ''),
  fence(`ui:\n  pages: [/]\n${indented(KEYED)}`, 'yml'),
  fence(JSON.stringify({ flows: { 'clear it': STEPS } }, null, '\t'), 'json'),
  fence(JSON.stringify({ ui: { flows: [FLOW] } }), 'json'),
  `1. Try this:\n\n${indented(fence(KEYED), '   ')}`,
  `<details>\n\n${fence(KEYED)}\n\n</details>`,
  KEYED,
  indented(KEYED, '    '),
  `## Flows\n\n${fence(NAMED)}`,
  `## 2. User flows (desktop)\n\nPlay these:\n\n${NAMED}\n\nNotes:\n- keep it small`,
  `## 流程\n\nclear it：\n- type: Tea, into: Item\n- click：Clear\n- expectNot:Tea`,
  `## UI flows\n\n### clear it\n\nIt starts empty.\n\n${LIST}`,
  `## Flows\n\n### clear it\n\n${fence(LIST)}`,
  `## Flow: clear it\n\n${LIST}`,
  `**Flows**\n\n**clear it**\n\n1. \`{ type: Tea, into: Item }\`\n2. click: \`Clear\`\n3. expectNot: Tea`,
  `## Flows\n\n* clear it:\n    * type: Tea\n      into: Item\n    * click: Clear # the red one\n    * expectNot: Tea`,
  `## Flows\n\nclear it:\n- Type: Tea, into: Item\n- Click: Clear\n- ExpectNot: Tea`,
  `## Flows\n\n- name: clear it\n  steps:\n${indented(LIST, '    ')}`,
  `## Flows\n\n${NAMED.replaceAll('  ', '\u00a0\u00a0').replaceAll('\n', '\r\n')}`,
])('flows are read from %j', (text) => {
  expect(flowsIn(text)).toEqual([FLOW]);
  expect(hosted(text).flows).toEqual([FLOW]);
});

test('flows come from front matter, a bare list is one flow, and numbers stay as they are typed', () => {
  const text = `---\ntitle: Fix: it\n${KEYED}\nlabels: [ui]\n---\n## Flows\n- signedOut: true\n- expect: 1.50\nb:\n- click: 007`;
  expect(parseIssue('1', text).flows).toEqual([
    FLOW,
    { name: 'Flows', steps: [{ signedOut: true }, { expect: '1.50' }] },
    { name: 'b', steps: [{ click: '007' }] },
  ]);
});

test.for([
  'No flow here.',
  fence('type: oauth2\nflows:\n  implicit:\n    scopes:\n      upload: Upload files\n      check: Check them'),
  fence('flows:\n  implicit: { scopes: { upload: Upload files } }\n  ...: [}'),
  fence('flows:\n  - type: http\n    url: /a\nsteps:\n  - check: health'),
  fence(`export default {\n  flows: { a: [{ click: 'Save' }] },\n};`, ''),
  fence(KEYED, 'python'),
  fence(NAMED),
  indented(fence(KEYED), '> '),
  `<!--\n${KEYED}\n-->`,
  '## Flows\n\n1. Open the page\n2. Click Save: it is split into: two\n3. Expect: a dialog',
  '## Flows\n\n- Type: OAuth2\n- Login: by e-mail',
  `## Flows\n\nNone.\n\n## Notes\n\n${LIST}`,
  `## Cash flows\n\n${LIST}`,
])('%j holds no flows', (text) => {
  expect(parseIssue('1', issueWith(text))).not.toHaveProperty('flows');
});

const bomb = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join('\n');

test.for([
  ['a:\n  - click: #save', /^In the section "Flows": See the line "- click: #save". .*in quotes/],
  ['a:\n  - expect: Order #12', /"- expect: Order #12".*in quotes/],
  ['a:\n  - { type: x, into: #name }', /into: #name.*in quotes/],
  ['a:\n  - { type: Hello, world, into: Note }', /Hello, world.*a comma/],
  ['a:\n\t- click: Save', /"- click: Save". Indent with spaces/],
  ['a:\n  - expect: Total: 5', /"- expect: Total: 5". It is not valid YAML/],
  ['a:\n  - click: Save\n  - clik: Save', /"Flows": Step 2 .*"clik"/],
  ['a:\n  - click: A\na:\n  - click: B', /"a:". That name is used twice/],
  ['a:\nb:\n  - click: B', /no steps/],
  ['go: /\nclick: Save', /Put "- " before each/],
  [`a0: &a0 [{ click: A }]\n${bomb}`, /no YAML aliases/],
  ['a: &a\n  - click: A\n  - *a', /no YAML aliases/],
  [`a:\n  - click: ${'['.repeat(50_000)}`, /over 50000 characters/],
  [Array.from({ length: 30 }, (_, n) => `f${n}: [{ click: A }]`).join('\n'), /more than 20 flows/],
])('a slip is named with its fix: %#', ([yaml, problem]) => {
  const slips = flowsIn(`## Flows\n\n${fence(yaml)}`).filter((flow) => flow.problem);
  expect(slips).toEqual([{ name: expect.any(String), steps: [], problem: expect.stringMatching(problem) }]);
});

test("comments add flows, a repeat counts once, and a rich editor's list is read", () => {
  const other = (step) => `Flows:\n\nsave:\n- ${step}`;
  expect(hosted(KEYED, fence(KEYED), other('click: Save')).flows).toEqual([
    FLOW,
    { name: 'save', steps: [{ click: 'Save' }] },
  ]);
  expect(hosted(other('click: A'), other('click: B')).flows[0].problem).toMatch(/^Two flows/);
  expect(hosted('', other('click: #a')).flows[0].problem).toMatch(/in a comment by kim\.$/);
  const items = LIST.replace(/^- (.*)/gm, '<li><p>$1</p></li>');
  for (const page of [
    `<h2>流程</h2><p>clear it:</p><ul>${items}</ul>`,
    `<pre><code>${KEYED}</code></pre>`,
    `<pre>${KEYED}</pre>`,
  ])
    expect(hosted(markdownOfRichText(page)).flows).toEqual([FLOW]);
});

test('a result lists flows without what the page showed, and is never read as flows', () => {
  const flows = [{ name: 'click: Save', source: 'agent', result: 'failed', why: 'step 1: the page shows /home/kim' }];
  const summary = summaryWith({ flows, status: 'blocked' });
  const text = `# Clear\n\n## Flows\n\n${NAMED}\n`;
  const [written, comment] = [withResultBlock(text, summary), describeOutcome(summary, 9000)];
  expect(written).toContain('- **Flow**: click: Save (from an agent): failed\n');
  expect(comment).toContain('| click: Save | from an agent | **failed** |');
  expect(written + comment).not.toContain('kim');
  expect(wordingOf(parseIssue('1', written))).toBe(wordingOf(parseIssue('1', text)));
  expect(hosted(comment).flows).toBeUndefined();
});

test('an edit to flows alone is an edit, and an issue without flows is worded as ever', () => {
  const inFront = (target) => parseIssue('1', `---\nflows:\n  a: [{ click: ${target} }]\n---\n# A`);
  const nested = (by) => parseIssue('1', issueWith(fence(`flows:\n  a:\n  - click: A\n${by}b:\n${by}- click: B`)));
  for (const [one, other] of [
    [inFront('A'), inFront('B')],
    [nested(''), nested('  ')],
  ]) {
    expect(wordingOf(one)).not.toBe(wordingOf(other));
    expect(taskOf(one).slice(2)).not.toEqual(taskOf(other).slice(2));
  }
  const plain = parseIssue('1', '# A\n\n- [x] b');
  expect([wordingOf(plain), taskOf(plain)]).toEqual(['["A","- [ ] b",["b"]]', ['A', '- [ ] b']]);
});
