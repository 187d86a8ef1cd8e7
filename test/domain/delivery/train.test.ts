import { expect, test } from 'vitest';
import { firstDelivery, judgedCar, versionsOf } from '../../../src/domain/delivery/delivery.js';
import { judgeCar } from '../../../src/domain/delivery/train.js';

test.for([
  [{ kind: 'wait' }, 'wait'],
  [{ kind: 'clear', awaitsMaintainer: false }, 'green'],
  [{ kind: 'clear', awaitsMaintainer: true }, 'get-off'],
  [{ kind: 'objected', byCi: true }, 'red'],
  [{ kind: 'objected', byCi: false }, 'get-off'],
  ...['ended', 'moved', 'held'].map((kind) => [{ kind }, 'get-off']),
  ...['conflict', 'stuck', 'unmended', 'no-ci', 'timed-out'].map((kind) => [{ kind }, 'red']),
])('a stacked change that is seen as %j is to %s', ([look, verdict]) => {
  expect(judgeCar(look)).toBe(verdict);
});

test('a merged car counts as judged only if it was gated, and holds the present work', () => {
  const car = (commit, tree, hasPassedGates) => ({ commit, own: { tree }, hasPassedGates });
  const cars = [car('old', 'earlier work', true), car('ungated', 'work'), car('gated', 'work', true)];
  const delivery = { ...firstDelivery('series', ['own']), cars };
  expect(versionsOf(delivery).filter((commit) => judgedCar(delivery, 'work', commit))).toEqual(['gated']);
});
