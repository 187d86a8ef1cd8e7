import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, test } from 'vitest';
import { describeChange, describeOutcome } from '../../../src/domain/delivery/change-text.js';
import { inertMarkdown, inertTitle } from '../../../src/domain/text/inert-text.js';
import { summaryWith } from '../../adapters/platforms/local/project.js';
import { finding } from '../../support/scenario.js';

function descriptionWith(text, limit = 65_536, times = 1) {
  const many = (make) => Array.from({ length: times }, (_, index) => make(index + 1));
  const criteria = many((id) => ({ id, text, met: true, evidence: text }));
  const facts = {
    gate: {
      runs: [{ name: 'test', command: text, passed: true, durationMs: 1200 }],
      doubts: many((id) => ({ id, key: `${id}`, kind: 'removed', summary: text })),
      proof: { tests: many(() => ({ test: text, weak: false })), total: times },
    },
    review: {
      criteria,
      findings: many(() => finding('tests', 'moderate', text)),
      testsExempt: null,
      doubts: many((id) => ({ key: `${id}`, answer: 'required', quote: text, reason: '', settled: true })),
      probes: [{ file: text, result: 'passed', detail: '' }],
    },
    rounds: 2,
    agents: ['claude', 'codex'],
    spend: { agentCalls: 3, tokens: 12_000, costUsd: 0.5, costIsPartial: false },
    account: many(() => text),
    decisions: many(() => text),
    notes: [text],
    unfinished: null,
  };
  return describeChange(
    { id: '10', title: text, criteria },
    facts,
    many(() => text),
    limit,
  );
}

const nodesIn = (node) => [node, ...(node.children ?? []).flatMap(nodesIn)];
const layoutOf = (markdown) =>
  nodesIn(fromMarkdown(markdown))
    .map(({ type }) => type)
    .filter((type) => type !== 'text' && type !== 'inlineCode');

test('a description gives criteria, gates, scores and cost, also when it must be short', () => {
  const text = descriptionWith('words');
  for (const part of [
    '| words | yes | words |',
    '| words | required: "words" |',
    '### Proof',
    '- words: passed',
    '| test | `words` | passed in 1.2s |',
    '| 100 | 70 | 100 | 100 | 100 |',
  ])
    expect(text).toContain(part);
  for (const limit of [65_536, 10_000, 2500]) {
    const long = descriptionWith('a <long> text '.repeat(500), limit, 300);
    expect(long.length).toBeLessThanOrEqual(limit);
    expect(long).toMatch(/more rows left out.*Review: 92.5\/100.*2 rounds by claude, codex.*12,000 tokens, \$0.50\.$/s);
  }
});

test('no text closes an issue, mentions anyone or changes the layout', () => {
  const words =
    'fixes Closed: resolve #7 a/b#7 GH-7 @team ` `` ``` | \\ <!-- <b> [a](b) ![ * _ # - 1. > &#35;7 x --- [';
  const piece = fc.constantFrom(...words.split(' '), ' ', ' ', '\n', '\n\n', 'https://github.com/a/b/issues/7');
  const outcomeWith = (text) =>
    describeOutcome(summaryWith({ reason: text, left: [text], notes: [text], decisions: [text] }), 65_536);
  const layouts = [descriptionWith, outcomeWith].map((write) => [write, layoutOf(write('x'))]);
  const property = fc.property(fc.array(piece, { maxLength: 10 }), (pieces) => {
    for (const [write, layout] of layouts) {
      const markdown = write(`${pieces.join('')} x`);
      expect(layoutOf(markdown)).toEqual(layout);
      expect(markdown).not.toMatch(/\b(fixes|closed|resolve):?\s+(a\/b#7|#7|GH-7|https:)|(?<!\w)@team/i);
    }
  });
  fc.assert(property, { seed: 4, numRuns: 60 });
});

test.each([
  ['Fixes #12 and closes: a/b#3', 'Fixes ticket #12 and closes: ticket a/b#3'],
  ['#12 is back', 'ticket #12 is back'],
  ['Closing issue #4, implements #5', 'Closing issue ticket #4, implements ticket #5'],
  ['Quick ***NO_CI*** [skip-ci] [netlify skip]', 'Quick (NO_CI) (skip-ci) (netlify skip)'],
  ['Ask @someone, not me@example.com [skip ci]', 'Ask @\u200bsomeone, not me@example.com (skip ci)'],
  ['Use the prefix #333\n\tfor grey', 'Use the prefix #333 for grey'],
])('the title %j becomes %j', (title, inert) => expect(inertTitle(title)).toBe(inert));

test("the machine's paths are left out, and a project's routes are not", () => {
  const text = 'See /data/state/runs/issue-010-x/work/src/a.js:3, /home/me/bin/lint and GET /api/users/1';
  expect(inertMarkdown(text, 200)).toBe('See src/a.js:3, …/lint and GET /api/users/1');
});
