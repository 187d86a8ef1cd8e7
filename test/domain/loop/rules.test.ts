import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { commitSubject } from '../../../src/domain/delivery/commit-message.js';
import { BLANK_REPORT } from '../../../src/domain/evidence/gate.js';
import { DIMENSIONS, failingReasons, SEVERITIES, scoreOf } from '../../../src/domain/evidence/review.js';
import { planAnswer, reviewAnswer } from '../../../src/domain/loop/answers.js';
import { compareCandidates, rankingOf } from '../../../src/domain/loop/candidate.js';
import { nextAgent } from '../../../src/domain/run/rotation.js';
import { decideExperimentStart } from '../../../src/domain/run/start.js';
import { finding, reviewOf, SCORES } from '../../support/scenario.js';

const seeded = { seed: 7, numRuns: 200 };
const findings = fc.array(
  fc.tuple(fc.constantFrom(...DIMENSIONS), fc.constantFrom(...SEVERITIES)).map((pair) => finding(...pair)),
  { maxLength: 60 },
);

describe('the rubric', () => {
  test.each(Object.entries(SCORES))('gives %s', (score, { json }) => expect(scoreOf(json)).toBe(Number(score)));

  test('exempt tests score 100', () => {
    expect(scoreOf({ ...reviewOf([finding('tests', 'moderate')]).json, testsExempt: 'docs only' })).toBe(100);
  });

  test('no passing score lets a serious or fatal finding through', () => {
    const property = (list) =>
      failingReasons(reviewOf(list).json, 0).length > 0 === list.some(({ severity }) => /serious|fatal/.test(severity));
    fc.assert(fc.property(findings, property), seeded);
  });
});

describe('answers', () => {
  const { read } = reviewAnswer(
    [
      { id: 1, text: 'one' },
      { id: 2, text: 'two' },
    ],
    BLANK_REPORT,
    [],
  );

  test('shortening a long review never changes its score', () => {
    const property = (list) =>
      scoreOf(read(JSON.stringify(reviewOf(list).json)).value) === scoreOf(reviewOf(list).json);
    fc.assert(fc.property(findings, property), seeded);
  });

  test.each([
    ['a bare score', '{"score": 95}', 'findings'],
    ['an unanswered criterion', JSON.stringify(reviewOf([], [true]).json), 'criteria 2'],
    ['an unknown severity', JSON.stringify(reviewOf([finding('tests', 'minor')]).json), 'severity'],
  ])('%s is invalid', (_, text, why) =>
    expect(read(text)).toEqual({ kind: 'invalid', why: expect.stringContaining(why) }),
  );

  test('a criterion answered both ways is not met', () => {
    const { json } = reviewOf();
    json.criteria.push({ id: 1, met: false, evidence: 'on second thought' });
    expect(read(JSON.stringify(json)).value.criteria.map(({ met }) => met)).toEqual([false, true]);
  });

  test('a plan needs a subtask', () => {
    expect(planAnswer.read('{"subtasks": []}').kind).toBe('invalid');
  });
});

describe('ranking', () => {
  const candidate = (failing, review = null, empty = false) => {
    const runs = failing.map((failingTests) => ({ passed: false, failingTests }));
    return {
      tree: JSON.stringify([failing, review]),
      gate: { empty, runs, doubts: [], objections: [] },
      review: review?.json ?? null,
    };
  };

  test('goes by gate, then vetoes, then criteria, then score', () => {
    const ladder = [
      candidate([], null, true),
      candidate([1, null]),
      candidate([5]),
      candidate([2]),
      candidate([]),
      candidate([], reviewOf([finding('performance', 'serious')])),
      candidate([], reviewOf([], [true, false])),
      candidate([], SCORES[72]),
      candidate([], SCORES[82]),
    ];
    for (const [i, a] of ladder.entries())
      for (const [j, b] of ladder.entries()) expect(compareCandidates(a, b)).toBe(Math.sign(i - j));
  });

  test.each([
    [88, 'progress'],
    [82, 'tie'],
    [72, 'roll-back'],
  ])('%s against a best of 82 is %s', (score, standing) => {
    expect(rankingOf(candidate([], SCORES[score]), candidate([], SCORES[82]))).toBe(standing);
  });

  test('a drop of under ten points is not rolled back', () => {
    expect(rankingOf(candidate([], SCORES[82]), candidate([], SCORES[88]))).toBe('worse');
  });
});

test.each([
  ['its own turn', {}, {}, null, { kind: 'agent', agent: 'b' }],
  ['the author passes it on', {}, {}, 'b', { kind: 'agent', agent: 'c' }],
  ['a stand-in', { c: 'no login' }, { b: 50 }, null, { kind: 'agent', agent: 'a' }],
  ['waiting beats self-review', {}, { b: 50, c: 40 }, 'a', { kind: 'wait', until: 40 }],
  ['the last agent reviews itself', { b: 'x', c: 'x' }, {}, 'a', { kind: 'agent', agent: 'a' }],
  ['nobody', { a: 'x', b: 'x', c: 'x' }, {}, null, { kind: 'nobody' }],
])('whose turn: %s', (_, dropped, limitedUntil, author, turn) => {
  expect(nextAgent(['a', 'b', 'c'], { dropped, limitedUntil }, { wanted: 'b', author, now: 10 })).toEqual(turn);
});

test.each([
  [null, 'start', 'go-on', 'start'],
  ['paused', 'attach', 'attach', 'refuse-open'],
  ['completed', 'report', 'go-on', 'start'],
  ['needs_human', 'refuse-ended', 'go-on', 'start'],
])('after an experiment that is %s', (last, ...decisions) => {
  expect(['plain', 'continue', 'again'].map((mode) => decideExperimentStart(last, mode))).toEqual(decisions);
});

test.each([
  ['Export CSV', [], 'feat: Export CSV'],
  ['Crash on\tempty input', ['bug'], 'fix: Crash on empty input'],
  ['docs(api): explain paging', [], 'docs(api): explain paging'],
])('the commit for "%s" is conventional', (title, labels, subject) =>
  expect(commitSubject(title, labels)).toBe(subject),
);
