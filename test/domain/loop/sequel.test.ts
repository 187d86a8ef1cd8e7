import { expect, test } from 'vitest';
import { decideSequel, isLabelledAnew, UNLABELLED, unheard, withHeard } from '../../../src/domain/loop/sequel.js';

const BLOCKED = { status: 'blocked', costUsd: 1, tokens: null, costIsPartial: false };
const ASKED = { ...BLOCKED, status: 'needs_human', awaitsAnswer: true };
const DONE = { ...BLOCKED, status: 'completed' };
const PROPOSED = { ...DONE, changeUrl: 'https://example.com/pull/1' };
const FREE = { ...BLOCKED, status: 'failed', costUsd: null };
const REPLY = { replies: ['Throw.'] };
const BY_HAND = { isUnattended: false };

test.each([
  ['a blocked issue', BLOCKED, {}, 'rest'],
  ['a question', ASKED, {}, 'rest'],
  ['a run that a person aborted', { ...FREE, status: 'aborted' }, {}, 'rest'],
  ['a failure of unknown cost', { ...FREE, costIsPartial: true }, {}, 'rest'],
  ['a reply', BLOCKED, REPLY, 'revise'],
  ['a reply with an edit', ASKED, { ...REPLY, text: 'edited' }, 'revise'],
  ['an edit', BLOCKED, { text: 'edited' }, 'go-on'],
  ['a new labelling', { ...BLOCKED, declined: true }, { isLabelledAnew: true }, 'go-on'],
  ['another issue under the old number', BLOCKED, { ...REPLY, text: 'another' }, 'usual'],
  ['a run that its batch cut short', { ...BLOCKED, isInterrupted: true }, {}, 'usual'],
  ["another batch's free failure", FREE, {}, 'usual'],
  ["this batch's own free failure", FREE, { key: 'earlier' }, 'rest'],
  ['an open change', PROPOSED, { isLabelledAnew: true }, 'rest'],
  ['an open change for an issue that was once reopened', PROPOSED, { isReopened: true }, 'rest'],
  ['an open change that is stale', PROPOSED, { stale: ['1'] }, 'usual'],
  ['a comment on an open change', DONE, REPLY, 'revise'],
  ['thanks for a merged change', DONE, { ...REPLY, change: 'merged' }, 'usual'],
  ['a closed change', DONE, { change: 'gone' }, 'usual'],
  ['a closed change that is labelled anew', DONE, { change: 'gone', isLabelledAnew: true }, 'go-on'],
  ['a blocked issue in a batch that a person typed', BLOCKED, { ...BY_HAND, ...REPLY }, 'usual'],
  ['an answer in a batch that a person typed', ASKED, { ...BY_HAND, ...REPLY }, 'revise'],
])('what follows %s', (_, view, given, kind) => {
  const all = {
    text: 'same',
    change: 'waiting',
    stale: [],
    replies: [],
    isLabelledAnew: false,
    key: 'now',
    isUnattended: true,
    ...given,
  };
  expect(decideSequel({ view, batchKey: 'earlier' }, all, all, all).kind).toBe(kind);
});

test('a reply is news unless the run has read it or was started on it, also where it repeats an earlier one', () => {
  const replies = ['read', 'given', 'read', 'new'].map((digest, id) => ({ id: String(id), digest }));
  const standing = { comments: ['read'], heard: { replies: ['1'], labellings: [] } };
  expect(unheard(replies, standing).map(({ id }) => id)).toEqual(['2', '3']);
});

const labelled = (id, label = 'ready') => ({ replies: [], labellings: [{ label, id }] });

test.each([
  ['the same labelling', { heard: labelled('7') }, '7', false],
  ['a later one', { heard: labelled('7') }, '9', true],
  ['none by a trusted person', { heard: labelled('7') }, null, false],
  ['any after the label was taken off', { heard: withHeard(labelled('7'), labelled(UNLABELLED)) }, '7', true],
  ['the same, after another label was heard of', { heard: withHeard(labelled('7'), labelled('8', 'x')) }, '7', false],
  ['a label that a run by hand saw', { labels: ['READY'] }, '7', false],
  ['a label that it did not see', { labels: [] }, '7', true],
  ['a label of which nothing is known', {}, '7', false],
])('whether it is labelled anew: %s', (_, standing, labelling, expected) => {
  expect(isLabelledAnew(standing, 'Ready', labelling)).toBe(expected);
});
