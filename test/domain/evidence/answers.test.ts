import { expect, test } from 'vitest';
import { doubtsOf } from '../../../src/domain/evidence/doubt.js';
import { BLANK_REPORT } from '../../../src/domain/evidence/gate.js';
import { refusalOf } from '../../../src/domain/evidence/probe.js';
import { reviewAnswer } from '../../../src/domain/loop/answers.js';

const ISSUE = 'Remove the `mul` function.\nIt   is NOT used. 删除乘法';
const suspicion = (kind, path = 'a.js', subject = 'x') => ({ kind, path, subject, detail: '' });
const doubts = (...suspicions) => doubtsOf(suspicions, () => false, String);

function settles(kind, ...answers) {
  const { read } = reviewAnswer([], { ...BLANK_REPORT, doubts: doubts(suspicion(kind)) }, [ISSUE]);
  return read(JSON.stringify({ findings: [], doubts: answers })).value.doubts.map(({ settled }) => settled);
}

test.each([
  ['broken', { answer: 'required', quote: 'it is not\nused' }, true],
  ['broken', { id: '1', answer: ' Required', quote: '删除乘法' }, true],
  ['broken', { answer: 'harmless', reason: 'moved', quote: null }, true],
  ['broken', { answer: 'required', quote: 'remove the div function' }, false],
  ['broken', { answer: 'required', quote: ' the ' }, false],
  ['broken', { answer: 'required' }, false],
  ['broken', { answer: 'wrong' }, false],
  ['broken', { answer: 'fine' }, false],
  ['broken', { id: 2, answer: 'harmless' }, false],
  ['unsatisfied', { answer: 'harmless', reason: 'flaky' }, false],
  ['unsatisfied', { answer: 'required', quote: 'Remove the `mul`' }, true],
  ['known-failure', { answer: 'required', quote: 'Remove the `mul`' }, false],
  ['known-failure', { answer: 'harmless', reason: 'unrelated' }, true],
])('a doubt that is %s, answered %j, is settled: %s', (kind, answer, settled) => {
  expect(settles(kind, { id: 1, ...answer })).toEqual([settled]);
});

test('a doubt that is answered both ways is not settled', () => {
  expect(settles('removed', { id: 1, answer: 'harmless' }, { id: 1, answer: 'wrong' })).toEqual([false]);
});

test('any number of suspicions makes a few short doubts', () => {
  const many = Array.from({ length: 5000 }, (_, index) => suspicion('removed', `t${index % 100}.js`, `test ${index}`));
  const all = doubtsOf(
    [...many, suspicion('unsatisfied')],
    () => false,
    (text) => String(text.length),
  );
  expect(all.map(({ id, kind }) => `${id} ${kind}`)).toEqual([
    '1 unsatisfied',
    '2 removed',
    '3 removed',
    '4 removed',
    '5 removed',
  ]);
  expect(all.at(-1).summary).toContain('and 4848 more');
  expect(JSON.stringify(all).length).toBeLessThan(3000);
});

test.each([
  ['test/probe.test.js', null],
  ['tests/probe.rs', null],
  ['pkg/probe_test.go', null],
  ['lib/probe.test.js', null],
  ['test/A.test.js', 'replace'],
  ['test/link/probe.test.js', 'replace'],
  ['test', 'replace'],
  ['src/probe.test.js', 'leaves'],
  ['lib/probe.js', 'leaves'],
  ['test/../src/x.js', 'leaves'],
  ['/test/x.test.js', 'leaves'],
  ['.git/test/x.test.js', 'leaves'],
  ['test/conftest.py', 'no test'],
])('a probe at %s is refused for: %s', (file, why) => {
  const refusal = refusalOf({ file, content: '' }, ['test/a.test.js', 'test/link', 'lib/b.test.js', 'src/a.js']);
  expect(refusal).toEqual(why && expect.stringContaining(why));
});
