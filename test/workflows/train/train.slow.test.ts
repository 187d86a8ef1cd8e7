import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { hasGitea, startGitea } from '../../adapters/platforms/gitea/server.js';
import { isWide } from '../../support/breadth.js';
import { until } from '../../support/owner.js';
import { OWN_FILE, statusesOf, turnsOf } from '../batch/backlog.js';
import { onGitea, onGitHub, project } from './forges.js';

const UNDISTURBED = ['a implement', 'b review'];
const LONG = { timeout: 300_000 };
const idOf = ({ branch }) => Number(branch.slice(-3));
const completed = (count) => Object.fromEntries(Array.from({ length: count }, (_, at) => [at + 1, 'completed']));

/**
 * Issue 1 is to be at the front, and the others behind it in their order, with all their jobs running at once.
 * A person's commit makes the first run CI again too. Gives the way to let the jobs end.
 */
async function lineUp({ ci }, count, moveTarget, hasLeft = () => false) {
  const first = new Map();
  let [admitted, isOpen] = [0, false];
  ci.isDue = (job) => {
    if (!first.has(job.branch)) first.set(job.branch, job);
    return isOpen || (first.get(job.branch) === job && idOf(job) <= admitted);
  };
  await until(() => first.size === count);
  await moveTarget();
  const isAboard = () => ci.running().some((job) => idOf(job) === admitted && first.get(job.branch) !== job);
  for (admitted = 1; admitted <= count; admitted++) await until(() => hasLeft(admitted) || isAboard());
  return () => {
    isOpen = true;
  };
}

const ON_MAIN = 'chore: by a person';
const byAPerson = ({ hub, api }) =>
  hub
    ? () => hub.repository.commit('main', { 'notes.txt': '' }, ON_MAIN)
    : () => api('POST contents/notes.txt', { content: '', message: ON_MAIN });

/** The second of four changes passes alone and fails with the first, until its fixer has added a file. */
async function redInTheMiddle(forge, context) {
  const script = { '2/fix': { write: { 'mended.txt': '' } } };
  const world = await project(forge, context, 4, { script });
  const { box, ci, untried } = world;
  ci.passes = ({ files }) =>
    files.includes('mended.txt') || !['done-1.txt', 'done-2.txt'].every((f) => files.includes(f));
  const batch = box.json(['batch']);
  const letGo = await lineUp(world, 4, byAPerson(world));
  expect(
    ci
      .running()
      .map(({ ahead }) => ahead)
      .sort(),
  ).toEqual([1, 2, 3, 4]);
  letGo();

  expect(statusesOf(await batch)).toEqual(completed(4));
  expect(untried()).toEqual([ON_MAIN]);
  expect(ci.landed()).toHaveLength(5);
  expect([1, 3, 4].map((id) => turnsOf(box, id))).toEqual([UNDISTURBED, UNDISTURBED, UNDISTURBED]);
  expect(turnsOf(box, 2).map((turn) => turn.split(' ')[1])).toEqual(['implement', 'review', 'fix', 'review']);
  expect(ci.git('for-each-ref', '--format=%(refname:short)', 'refs/heads')).toBe('main');
  return world;
}

test.concurrent(
  'a change that is red in the train goes to its fixer, and those behind it land unpaid',
  LONG,
  (context) => redInTheMiddle(onGitHub, context),
);

test.concurrent(
  'a change that is paused, aborted or pushed to leaves the train, and takes nobody with it',
  LONG,
  async (context) => {
    const world = await project(onGitHub, context, 4);
    const { box, hub, ci, untried } = world;
    const batch = box.json(['batch']);
    const letGo = await lineUp(world, 4, byAPerson(world));
    const partsOn = (id) => ci.git('ls-tree', '--name-only', `autoresearch/issue-00${id}`).match(/(?<=done-)\d/g);
    expect(partsOn(4)).toEqual(['1', '2', '3', '4']);

    // The person's commit stands on the three changes ahead, one of which will never land.
    const pushed = hub.repository.commit('autoresearch/issue-004', { 'mine.txt': '' });
    await box.cli(['pause', '3']);
    await until(() => partsOn(3).length === 1);
    await box.cli(['abort', '2']);
    expect(partsOn(2)).toEqual(['2']);
    letGo();
    await box.cli(['resume', '3']);

    const ended = await batch;
    expect(statusesOf(ended)).toEqual({ 1: 'completed', 2: 'aborted', 3: 'completed', 4: 'needs_human' });
    expect(ended.results.find(({ issue }) => issue === '4').reason).toContain(
      'while the merge train had it on other changes',
    );
    expect(hub.repository.tip('autoresearch/issue-004')).toBe(pushed);
    expect(ci.git('ls-tree', '--name-only', 'main').match(/(?<=done-)\d/g)).toEqual(['1', '3']);
    expect(untried()).toEqual([ON_MAIN]);
    expect(box.calls()).toHaveLength(8);
  },
);

test.concurrent(
  'changes that conflict, or fail the gates together, are mended once the one ahead has landed',
  LONG,
  async (context) => {
    const writing = (path, text) => ({ ...OWN_FILE, write: { [path]: text } });
    const script = {
      '1/implement': writing('title.txt', 'one\n'),
      '2/implement': writing('title.txt', 'two\n'),
      '2/fix': writing('title.txt', 'one\ntwo\n'),
      '3/implement': writing('no-title.txt', ''),
      '3/fix': writing('no-title.txt', null),
    };
    const gate = '! ls title.txt no-title.txt';
    const world = await project(onGitHub, context, 4, { script, gate });
    const { box, hub, ci, untried } = world;
    const batch = box.json(['batch']);
    const hasLeft = async (id) =>
      (await box.json(['status', String(id)])).reason === 'the changes ahead in the merge train';
    const letGo = await lineUp(world, 4, byAPerson(world), (id) => [2, 3].includes(id) && hasLeft(id));
    // Nothing is paid for while the change ahead may yet fail.
    expect(box.calls()).toHaveLength(8);
    expect(ci.running().find((job) => idOf(job) === 4).ahead).toBe(2);
    letGo();

    expect(statusesOf(await batch)).toEqual(completed(4));
    expect(hub.repository.file('main', 'title.txt')).toBe('one\ntwo');
    expect([1, 2, 3, 4].map((id) => turnsOf(box, id).length)).toEqual([2, 4, 4, 2]);
    expect(untried()).toEqual([ON_MAIN]);
  },
);

describe.runIf(hasGitea)('on Gitea', () => {
  let gitea = null;
  beforeAll(async () => {
    gitea = await startGitea();
  });
  afterAll(() => gitea.stop());
  const STYLES = ['allow_squash_merge', 'allow_rebase', 'allow_merge_commits', 'allow_fast_forward_only_merge'];
  const only = (style) => ({
    ...Object.fromEntries(STYLES.map((each) => [each, each === style])),
    allow_rebase_explicit: false,
  });
  test.concurrent.for(isWide ? STYLES : STYLES.slice(0, 1))(
    'the train lands each change by %s',
    LONG,
    (style, context) => redInTheMiddle(onGitea(gitea, only(style)), context),
  );
});
