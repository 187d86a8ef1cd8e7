import { expect, test } from 'vitest';
import { PRD_RULES } from '../../../src/domain/state/prd.js';
import { firstState } from '../../../src/domain/state/run.js';

const request = {
  project: { dir: '/project' },
  task: { role: 'prd', file: 'prd.md' },
  settings: { agents: [{ name: 'a' }], budget: { usd: 5 } },
};
const after = (...events) =>
  events.reduce(
    (state, event) => {
      const before = structuredClone(state);
      const next = PRD_RULES.apply(state, event, request);
      expect(state).toEqual(before);
      return next;
    },
    firstState(PRD_RULES.firstView(request), request, 1000),
  );
const ended = (kind, costUsd, guidanceUsed = []) => ({
  type: 'call-ended',
  agent: 'a',
  outcome: { kind, usage: { tokens: null, costUsd } },
  guidanceUsed,
});
const steered = (text) => ({ type: 'steered', text });
const approved = { type: 'decided', decision: 'approve' };

test.each([
  [
    'guidance that came during a call outlives it',
    [steered('one'), steered('two'), ended('answer', 1, ['one'])],
    { guidance: ['two'] },
  ],
  ['a decision that nobody asked for is dropped', [approved, { type: 'decision-asked' }], { decision: null }],
  [
    'a decision is used once',
    [{ type: 'decision-asked' }, approved, { type: 'decision-used' }, approved],
    { decision: null },
  ],
  [
    'the first reason to pause stands',
    [
      { type: 'pause-asked', why: 'one' },
      { type: 'pause-asked', why: 'two' },
    ],
    { pause: 'one' },
  ],
  [
    'answers and timeouts that the budget cannot count are counted, and refusals are not',
    [ended('answer', null), ended('timeout', null), ended('rate-limit', null), ended('answer', 1)],
    { uncountedCalls: 2 },
  ],
  ['a wait for a person is not counted as time spent', [{ type: 'clock-stood-still', ms: 500 }], { clockStart: 1500 }],
  [
    'a rate limit with no cost leaves the cost whole',
    [ended('answer', 2), ended('rate-limit', null)],
    { view: { costUsd: 2, costIsPartial: false } },
  ],
  [
    'a timeout with no cost makes it partial',
    [ended('answer', 2), ended('timeout', null)],
    { view: { costUsd: 2, costIsPartial: true } },
  ],
  [
    'a rate limit is never shortened',
    [9, 5].map((until) => ({ type: 'agent-benched', agent: 'a', until })),
    { roster: { limitedUntil: { a: 9 } } },
  ],
  [
    'a run is open while it closes',
    [{ type: 'ending', ending: { status: 'failed', reason: 'x' } }],
    { view: { status: 'running' } },
  ],
])('%s', (_, events, expected) => {
  expect(after(...events)).toMatchObject(expected);
});
