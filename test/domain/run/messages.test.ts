import { expect, test } from 'vitest';
import { continuationOf, isToBeObeyed, packed, unpacked } from '../../../src/domain/run/messages.js';

const ORDER = { signal: 'approve', to: 'run', key: 'own', id: 'a', at: 1000, args: [] };
const RECEIVER = { id: 'run', request: { key: 'own', batch: { key: 'batch' } }, since: 0, obeyed: {} };

test.each([
  ["the owner's", ORDER, true],
  ["its batch's", { ...ORDER, key: 'batch' }, true],
  ['an unsealed one', null, false],
  ['that of another signal', { ...ORDER, signal: 'reject' }, false],
  ["a sibling's", { ...ORDER, key: 'batch', to: 'sibling' }, false],
  ["an earlier run's", { ...ORDER, key: 'earlier' }, false],
])('an order counts or not: %s', (_, order, counts) => {
  expect(isToBeObeyed(order, 'approve', RECEIVER)).toBe(counts);
});

test('no order counts twice, however many a run has had and however often it continues as new', () => {
  const orders = Array.from({ length: 1200 }, (_, index) => ({ ...ORDER, id: `order-${index}`, at: index }));
  let receiver = { ...RECEIVER, obeyed: Object.fromEntries(orders.map(({ id, at }) => [id, at])) };
  for (const from of ['first', 'second']) receiver = { ...receiver, ...continuationOf(from, [], receiver) };
  expect(Object.keys(receiver.obeyed)).toHaveLength(500);
  expect(orders.filter((order) => isToBeObeyed(order, 'approve', receiver))).toEqual([]);
  expect(isToBeObeyed({ ...ORDER, id: 'late', at: 800 }, 'approve', receiver)).toBe(true);
});

test('an argument that is left out stays so', () => {
  const args = [undefined, null, 'text'];
  expect(unpacked(JSON.parse(JSON.stringify(packed(args))))).toEqual(args);
});
