import { expect, test } from 'vitest';
import { strictSchema } from '../../../src/adapters/agents/strict-schema.js';
import { FLOWS_SCHEMA, readFlows, STEP_GUIDE } from '../../../src/domain/ui/read-flows.js';
import { loginVariables, withVariables } from '../../../src/domain/ui/settings.js';

test('flows are read by name or from a list, with nulls dropped and numbers as text', () => {
  const given = [
    { type: 2, into: 'Amount', in: null },
    { type: '', into: 'Note' },
    { click: 'Delete', in: 'Milk' },
  ];
  const steps = [{ type: '2', into: 'Amount' }, given[1], given[2]];
  const expected = [
    { name: 'buy', steps },
    { name: 'gone', steps: [] },
  ];
  expect(readFlows({ buy: given, gone: null })).toEqual(expected);
  expect(
    readFlows([
      { name: 'buy', steps: given },
      { name: 'gone', steps: [] },
    ]),
  ).toEqual(expected);
  expect([null, undefined, [], {}].flatMap(readFlows)).toEqual([]);
});

test.each([
  [[{ go: '/' }, { clik: 'Go' }], /^Step 2 cannot be read\. Use one of \{ go: .*expectNot.*There is no key "clik"\.$/],
  [[{ click: 'Go', expect: 'Gone' }], /no key "expect" beside "click"/],
  [[{ click: null }], /quotes around a selector/],
  [['click Go'], /^Step 1 .*one of/],
  [[{ select: 'Large' }], /For "from", use a text/],
  [[{ expect: 'x'.repeat(2001) }], /at most 2000 characters/],
  [[{ viewport: '10x10' }], /sides from 200 to 4000/],
  [[{ go: '/' }, { signedOut: true }], /only as the first step/],
  [Array(51).fill({ press: 'Tab' }), /51 steps.*at most 50/],
  ['click Go', /a list of steps/],
  [undefined, /a list of steps/],
  ...['file:///a', '//a.test', '/\\a.test', '/\t/a.test', 'fi\nle:a', ' javascript:1'].map((go) => [
    [{ go }],
    /a path in the app/,
  ]),
  ...['../a', '/a', 'a/../b', '.env', 'a/.git/config'].map((upload) => [
    [{ upload, into: 'Photo' }],
    /starts with a dot/,
  ]),
])('steps that cannot be read have a problem with the fix, case %#', (steps, problem) => {
  expect(readFlows({ a: steps })).toEqual([{ name: 'a', steps: [], problem: expect.stringMatching(problem) }]);
});

test.each([['text'], [[{ click: 'Go' }]], [{ ['n'.repeat(101)]: [{ click: 'Go' }] }], [[{ name: null, steps: [] }]]])(
  'what has no fit name is one flow with a problem, case %#',
  (given) => {
    expect(readFlows(given)).toMatchObject([{ steps: [], problem: expect.stringContaining('name') }]);
  },
);

test('the schema for CLIs is strict as it is, and the guide shows each step in a form that is read', () => {
  expect(strictSchema(FLOWS_SCHEMA)).toEqual(FLOWS_SCHEMA);
  const examples = STEP_GUIDE.match(/\{".*?\}/g).map((text) => JSON.parse(text));
  for (const step of examples) expect(readFlows({ a: [step] })).toEqual([{ name: 'a', steps: [step] }]);
  const verbs = FLOWS_SCHEMA.items.properties.steps.items.anyOf.map(({ required }) => required[0]);
  expect(new Set(examples.map((step) => Object.keys(step)[0]))).toEqual(new Set(verbs));
});

test('a login types variables, whose values are taken as they are', () => {
  const [who, word] = ['WHO', 'WORD'].map((name) => `\${${name}}`);
  expect(loginVariables([{ type: `${who}@${word}`, into: 'Name' }, { expect: `\${OTHER}` }])).toEqual(['WHO', 'WORD']);
  expect(withVariables(`${who}!`, { WHO: `$& ${word}`, WORD: 'x' })).toBe(`$& ${word}!`);
});
