import { expect, test } from 'vitest';
import { textFor } from '../../../../src/adapters/platforms/common/shared-text.js';
import { proposalOf } from '../contracts/checkout.js';

const LIMIT = 2000;
const ours = textFor(proposalOf('a'), null, LIMIT);

test("a person's target stays, with or without our marks, and ours follows the run's", () => {
  for (const body of [ours.body, 'All new.'])
    expect(textFor(proposalOf('a'), { ...ours, body, target: 'release' }, LIMIT).target).toBe('release');
  expect(textFor(proposalOf('a', { target: 'next' }), ours, LIMIT).target).toBe('next');
});

test("the report gives way to a person's long text", () => {
  for (const length of [1700, 1999]) {
    const theirs = 'x'.repeat(length);
    const { body } = textFor(proposalOf('a', { body: 'y'.repeat(1000) }), { ...ours, body: theirs }, LIMIT);
    expect([body.startsWith(theirs), body.length <= LIMIT]).toEqual([true, true]);
  }
});
