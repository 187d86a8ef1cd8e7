import fc from 'fast-check';
import { expect, test } from 'vitest';
import { judgeAnswer } from '../../../src/domain/experiment/answers.js';
import { splitOf } from '../../../src/domain/experiment/rubric-cases.js';
import { decideAll, decideOpen, isTargetMet } from '../../../src/domain/experiment/rubric-keep.js';
import { baselineAsks, finalAsks, finalGain } from '../../../src/domain/experiment/rubric-plan.js';
import { pooled, scoreOf, UNREAD, withReading } from '../../../src/domain/experiment/rubric-readings.js';
import { caseRecordOf } from '../../../src/domain/experiment/rubric-record.js';
import { openCasesBrief } from '../../../src/domain/prompts/open-cases.js';
import { research } from '../../workflows/experiment/research.js';

const rubricOf = (cases, combine = 'mean') => ({
  cases: Array.from({ length: cases }, (_, at) => ({ name: `name-${at}.`, input: `input-${at}.` })),
  checks: [false, false, true].map((veto, at) => ({ id: at + 1, text: `Is it ${at + 1}?`, command: null, veto })),
  readerQuestions: ['How good?'],
  combine,
});

/** "yn5" passes the first check, fails the second and gets 5 from the reader. A "!" adds the veto. */
const judged = (code) => ({
  checks: [code[0] === 'y', code[1] === 'y', !code.includes('!')].map((passed, at) => ({ id: at + 1, passed })),
  readerScores: [Number.parseInt(code.slice(2), 10)],
});

function ruleOf(cases, { combine = 'mean', ...settings } = {}) {
  const metric = { name: 'score', direction: 'maximize', target: { comparison: '>=', value: 0.8 } };
  return { ...research({ metric, ...settings }), rubric: rubricOf(cases, combine) };
}

/** A version is its cases' codes between spaces. One with slashes gives those readings in turn, and repeats the last. */
function read(rule, sheets, versions, next) {
  let readings = 0;
  for (let asks = next(sheets); asks?.length > 0; asks = next(sheets)) {
    for (const { side, index } of asks) {
      const codes = versions[side].split(' ')[index].split('/');
      const code = codes[sheets[side][index]?.count ?? 0] ?? codes.at(-1);
      sheets[side] = withReading(rule.rubric, sheets[side], index, judged(code));
      readings++;
    }
  }
  return readings;
}

const blank = () => ({ rival: [], candidate: [], noise: UNREAD.noise });

function baseline(rule, version) {
  const sheets = blank();
  read(rule, sheets, { candidate: version }, () => baselineAsks(rule, sheets));
  return sheets.candidate;
}

function weigh(rival, candidate, { netLines = 1, isUnread = false, ...settings } = {}) {
  const rule = ruleOf(rival.split(' ').length, settings);
  const sheets = { ...blank(), rival: isUnread ? [] : baseline(rule, rival), netLines };
  let readings = read(rule, sheets, { rival, candidate }, () => decideOpen(rule, sheets).asks);
  if (decideOpen(rule, sheets).kind !== 'keep') return { ...decideOpen(rule, sheets), readings };
  readings += read(rule, sheets, { rival, candidate }, () => decideAll(rule, sheets).asks);
  return { ...decideAll(rule, sheets), readings };
}

test.each([
  ['a clear gain takes one reading of each case', 'nn3 nn3', 'yn6 yn6', {}, 'keep', 2],
  ['a loss takes one of the open case', 'yn6 yn6', 'nn3 nn3', {}, 'discard', 1],
  ['so does no change', 'yn6 yn6', 'yn6 yn6', {}, 'discard', 1],
  ['so does a veto', 'nn3 nn3', 'yy9! yy9', {}, 'discard', 1],
  ['a veto on a held-out case', 'nn3 nn3', 'yy9 yy9!', {}, 'discard', 2],
  ['a small gain under a steady judge', 'yn5 yn5', 'yn6 yn6', {}, 'keep', 4],
  ['the same within the noise', 'yn4/yn6 yn6/yn4', 'yn6/yn5 yn6/yn5', {}, 'discard', 2],
  ['one flipped check', 'yn5 yn5', 'yy5/yn5 yn5', {}, 'discard', 2],
  ['a rule for the open case', 'nn3 nn3', 'yy9 nn3', {}, 'discard', 2],
  ['the same with less text', 'nn3 nn3', 'yy9 nn3', { netLines: -3 }, 'discard', 2],
  ['the same with one lucky answer on the other', 'nn3 nn3', 'yy9 yn3/nn3', {}, 'discard', 4],
  ['a rule for the held-out case', 'nn3 nn3', 'nn3 yy9', {}, 'discard', 1],
  ['a rule for both open cases of three', 'nn3 nn3 nn3', 'yy9 yy9 nn3', {}, 'discard', 3],
  ['a gain on a check that the held-out case passed already', 'nn5 yn5', 'yn5 yn5', {}, 'keep', 4],
  ['the same at a cost to it', 'nn5 yn5', 'yn5 yn4', {}, 'discard', 4],
  ['the same on one of two open cases that fail it', 'nn5 nn5 yn5', 'yn5 nn5 yn5', {}, 'discard', 6],
  ['a held-out gain, once the open case meets the target', 'yy9 nn3', 'yy9 yn6', {}, 'keep', 4],
  ['no gain there', 'yy9 nn3', 'yy9 nn3', {}, 'discard', 3],
  ['the first sound version', 'yy9! yy9!', 'yn5 yn5', {}, 'keep', 2],
  ['an empty change after one stray veto', 'yn5!/yn5 yn5', 'yn5 yn5', {}, 'discard', 1],
  ['a tie with less text', 'yn5 yn5', 'yn5 yn5', { netLines: -1 }, 'keep', 4],
  ['the same with a held-out loss', 'yn5 yn5', 'yn5 yn4', { netLines: -1 }, 'discard', 4],
  ['a gain under Min delta', 'nn3 nn3', 'yn3 yn3', { minDelta: { amount: 0.5, percent: false } }, 'discard', 1],
  [
    'a tiny gain for many lines',
    'yn5 yn5',
    'yn6 yn6',
    { netLines: 20, simplicity: { percent: 10, lines: 20 } },
    'discard',
    2,
  ],
  ['a gain that leaves the weakest case, under min', 'nn3 yn5 nn3', 'nn3 yy9 yy9', { combine: 'min' }, 'discard', 2],
  ['one case, with none to hold out', 'nn3', 'yy8', {}, 'keep', 1],
  ['Noise runs: 1', 'yn5 yn5', 'yn6 yn6', { noiseRuns: 1 }, 'keep', 2],
  ['Noise runs: 5', 'nn3 nn3', 'yy9 yy9', { noiseRuns: 5 }, 'keep', 10],
  ['pass_only, short of the target', 'nn3 nn3', 'yn6 yn6', { keepPolicy: 'pass_only' }, 'discard', 1],
  ['pass_only, short of it when all cases count', 'nn3 nn3', 'yy9 yn3', { keepPolicy: 'pass_only' }, 'discard', 2],
  ['pass_only, at the target', 'nn3 nn3', 'yy9 yy9', { keepPolicy: 'pass_only' }, 'keep', 2],
  ['always_keep, on a loss', 'yn6 yn6', 'nn3 nn3', { keepPolicy: 'always_keep' }, 'keep', 2],
  ['always_keep, on a veto', 'yn6 yn6', 'yn6 yn6!', { keepPolicy: 'always_keep' }, 'discard', 2],
  ['human_review, on a fitted rule', 'nn3 nn3', 'yy9 nn3', { keepPolicy: 'human_review' }, 'discard', 2],
  ['a best version with no readings', 'nn3 nn3', 'yy9 yy9', { isUnread: true }, 'keep', 4],
])('%s', (_, rival, candidate, settings, kind, most) => {
  const decision = weigh(rival, candidate, settings);
  expect(decision.kind).toBe(kind);
  expect(decision.readings).toBeLessThanOrEqual(most);
});

test('the owner is told of a gain that the held-out cases could not show, and the agents are not', () => {
  expect(weigh('nn5 yn5', 'yn5 yn5')).toMatchObject({ why: 'a real gain', note: expect.stringContaining('no room') });
});

test('whatever the judge answers, a decision comes within four readings of each case and version', () => {
  const code = fc.tuple(fc.constantFrom('nn', 'yn', 'ny', 'yy'), fc.integer({ min: 1, max: 10 }));
  const readings = fc
    .array(code, { minLength: 4, maxLength: 4 })
    .map((all) => all.map((each) => each.join('')).join('/'));
  const version = fc.array(readings, { minLength: 3, maxLength: 3 }).map((cases) => cases.join(' '));
  const isBounded = (rival, candidate, netLines) => weigh(rival, candidate, { netLines }).readings <= 3 * (4 + 2);
  fc.assert(fc.property(version, version, fc.constantFrom(-1, 1), isBounded), { seed: 19, numRuns: 300 });
});

test('cases combine by their mean or their weakest, and a veto fails the whole', () => {
  const score = (version, combine) => scoreOf(combine, baseline(ruleOf(2), version), [0, 1]);
  expect([score('yy10 yn4', 'mean'), score('yy10 yn4', 'min'), score('yy10 yy10!', 'mean')]).toEqual([0.73, 0.46, 0]);
});

test('the target must be met by the open cases, and by all', () => {
  const isMet = (version) => isTargetMet(ruleOf(2), baseline(ruleOf(2), version));
  expect(['yy9 yy9', 'yy9 yn3', 'yy4 yy10'].map(isMet)).toEqual([true, false, false]);
});

test('the reported gain is from fresh readings of all cases, and one stray veto does not decide it', () => {
  const rule = ruleOf(2);
  const best = { ...UNREAD, tallies: baseline(rule, 'yy10/yy8 yy10/yy8') };
  const fresh = blank();
  read(rule, fresh, { rival: 'nn3 nn5', candidate: 'yy8!/yy8 yy8' }, () => finalAsks(rule, fresh, best));
  const { amount, ...gain } = finalGain(rule, fresh, best);
  expect(gain).toEqual({ baseline: 0.16, best: 0.92, percent: null, runs: 2 });
  expect(amount).toEqual({ estimate: 0.76, low: expect.closeTo(0.62, 1), high: expect.closeTo(0.9, 1) });
});

test('readings that agree leave no noise, however many there are', () => {
  const rule = ruleOf(2, { noiseRuns: 7 });
  expect(pooled(UNREAD.noise, baseline(rule, 'yn7 nn1'))).toEqual({ squares: 0, degrees: 12 });
});

test.each([
  [1, []],
  [2, [1]],
  [3, [2]],
  [7, [2, 5]],
])('of %i unmarked cases, those at %j are held out', (cases, heldOut) => {
  expect(splitOf(rubricOf(cases)).heldOut).toEqual(heldOut);
});

test("an editing agent's prompt is bounded, attaches what it shortens, and has nothing of a held-out case", () => {
  const rubric = rubricOf(20);
  const record = (at) => caseRecordOf(rubric, at, `output-${at}.`.repeat(9000), judged('yn5'));
  const attached = [];
  const attach = (name, text) => attached.push(text) && name;
  const prompt = openCasesBrief(rubric, new Map(rubric.cases.map((_, at) => [at, record(at)])), attach).join('\n');
  expect(prompt.length).toBeLessThan(30_000);
  expect(attached[0]).toContain(record(0).output);
  const told = new Set(
    [...[prompt, ...attached].join().matchAll(/(?:name|input|output)-(\d+)\./g)].map(([, at]) => Number(at)),
  );
  expect([...told]).toEqual(splitOf(rubric).open);
});

test.each([
  [{ id: 1, score: 7 }, ''],
  [{ id: 1, score: 7, reason: 'It is\nshort.' }, 'It is short.'],
])('a judge may give a reader score as %j', (reader, reason) => {
  const answer = judgeAnswer({ checks: [], readerQuestions: ['?'] }).read(JSON.stringify({ reader: [reader] }));
  expect(answer.value).toMatchObject({ readerScores: [7], readerReasons: [reason] });
});
