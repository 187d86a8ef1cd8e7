import fc from 'fast-check';
import { expect, test } from 'vitest';
import { boxesOfForm } from '../../../src/domain/issue/forms.js';
import { issueFrom } from '../../../src/domain/issue/hosted.js';
import { closedBy } from '../../../src/domain/issue/links.js';
import { visibleText } from '../../../src/domain/text/visible.js';

const read = (body, more = {}) =>
  issueFrom({
    id: '1',
    title: 'A',
    body,
    labels: [],
    dependencies: [],
    comments: [],
    state: 'open',
    url: null,
    ...more,
  });

test.for([
  'a <!-- HIDDEN --> b',
  'a\n\n<!--\n\nHIDDEN\n\n```\nHIDDEN\n```\n-->\n\nb',
  'a b\n\n<!-- never closed\n\nHIDDEN',
  '> - a <!-- HIDDEN\n>   HIDDEN --> b',
  'a\n\n<div>\n`<!-- HIDDEN -->`\n</div>\n\nb',
  'a \\`<!-- HIDDEN -->\\` b',
  'a ``` <!-- HIDDEN --> ` b',
  'a\n\n[//]: # (HIDDEN)\n[note]: <HIDDEN>\n\nb',
  'a [link][x] b\n\n[x]: https://example.com "HIDDEN"',
  'a ![HIDDEN](x.png "HIDDEN") [b](x \'HIDDEN\')',
  'a <img alt="HIDDEN" src="x.png"> <span title=HIDDEN>b</span>',
  'a <x HIDDEN words> b',
  'a\n\n[^1]: HIDDEN words\n\n    HIDDEN too\n\nb\n[^2]: HIDDEN words',
  '| a |\n|---|\n| b | HIDDEN |',
  'a | x\n-|-\n| ` | <!-- HIDDEN --> ` b |',
  'a <span title="x > HIDDEN">b</span>',
  '<div title="> HIDDEN">a\n</div HIDDEN words>b',
  '[a](x (HIDDEN)) ![x [y] HIDDEN](x.png) [b](x "\\") HIDDEN")',
  'a <?HIDDEN?> <![CDATA[HIDDEN]]> <!HIDDEN> b',
  'a\n\n<script>\nHIDDEN\n</SCRIPT>\n\nb',
  'a\n\n```js HIDDEN\nb\n```',
  'a\u{e0048}\u{e0049}\u202e <!\u200b-- HIDDEN --> b',
])('what the page hides is gone from %j', (markdown) => {
  const shown = visibleText(markdown);
  expect(shown).toMatch(/a.*b/s);
  expect(shown).not.toMatch(/HIDDEN|[\u{e0000}-\u{e007f}\u202e]/u);
});

test.for([
  'Use `<!-- x -->` and ``a ` <!-- y -->``.',
  '```html\n<!-- x -->\n<a title="y">\n```',
  '- item\n\n      <!-- x -->\n\n- [ ] next',
  'A note[^1], and a![0] or [c](d).\n\n[^1]: It is used.',
  'When a <b and c, d> e, or x <!-- y',
  '<details>\n<summary>Log</summary>\n\nA `Map<string, number>` at <https://example.com> 👩‍💻\n\n</details>',
  '| a | b |\n| - | - |\n| [c](d) | e! [f] |\n\n---\n\nTitle\n=====\n\n1. one\n   - two\n\n> three',
])('what the page shows stays in %j', (markdown) => {
  expect(visibleText(markdown)).toBe(markdown);
});

test('text with no markup for hiding stays as it is', () => {
  const piece = fc.constantFrom('\n', '\n\n', '- ', '> ', '    ', '# ', '1. ', 'word ', '`', '**', '---', '\\', '|');
  const check = (pieces) => visibleText(pieces.join('')).trim() === pieces.join('').trim();
  fc.assert(
    fc.property(
      fc.array(piece, { maxLength: 30 }).filter((pieces) => !pieces.join('').includes('```')),
      check,
    ),
    { seed: 1 },
  );
});

test("a form's own boxes and its empty answers are no criteria", () => {
  const form =
    'body:\n- type: dropdown\n  attributes: { options: [it is fast] }\n- type: checkboxes\n  attributes:\n    options:\n    - label: "On **Linux**"\n';
  const boxes = [
    'On **Linux**',
    'I have searched the [existing issues](https://example.com)',
    "I'm willing to submit a PR",
    "I agree to follow this project's Code of Conduct",
    '我已经搜索过现有的 issue',
    'I can submit the form with Enter',
    'it is fast',
  ];
  const body = `### Boxes\r\n\r\n${boxes.map((box) => `- [x] ${box}`).join('\r\n')}\r\n\r\n### Done when\r\n\r\n_No response_\r\n\r\n### More\r\n\r\n_No response_`;
  const issue = read(body, { formBoxes: [form, '{ broken', ''].flatMap(boxesOfForm) });
  expect(issue.criteria).toEqual(boxes.slice(-2).map((text, index) => ({ id: index + 1, text })));
  expect(issue.body).not.toMatch(/No response|Done when/);
  expect(read('## Acceptance criteria\n\n- [ ] I read a file, and see it').criteria).toHaveLength(1);
});

test.for([
  ['Fixes #1, #2 and #3; see #4', ['1', '2', '3']],
  ['closes: https://git.example/lab/acme/tools/calc/-/issues/5', ['5']],
  ['Resolves Acme/Tools/calc#6, fixes acme/other#7', ['6', 'acme/other#7']],
  ['prefixes #8, fixes https://other.example/acme/calc/issues/9', []],
])('%s closes %j', ([text, ids]) => {
  expect(closedBy({ server: 'git.example/lab', path: 'acme/tools/calc' }, text)).toEqual(ids);
});
