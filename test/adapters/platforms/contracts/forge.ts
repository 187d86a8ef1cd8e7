import { expect, test } from 'vitest';
import { BRANCH, proposalOf } from './checkout.js';

/**
 * What every forge must do. `setUp(context)` gives the `forge`, its `box` (a checkout), the bare `repository`,
 * `changes()` for all that were ever opened, `setCi('none' | 'skipped' | 'pending' | 'green' | 'red')`, and
 * `closeChange()`. A forge with no branches also gives `pushByHand(files)`.
 */
export function forgeContract(setUp) {
  const proposed = async (context) => {
    const world = await setUp(context);
    const message = world.forge.commitMessage(proposalOf(null).issue, { series: 'series' });
    const version = (text) => world.box.version({ 'a.txt': text }, message);
    const proposal = (commit, more) => proposalOf(commit, { title: message.split('\n')[0], ...more });
    const pushByHand = (files) => world.repository.commit(BRANCH, files);
    const commit = version('first');
    const { change } = await world.forge.propose(proposal(commit));
    const merge = (which) => world.forge.merge(change, { commit: which, target: 'main', message: 'feat: a\n\nb' });
    return { pushByHand, ...world, version, proposal, commit, change, merge };
  };

  test('fetches a branch without touching any ref of the checkout, also several times at once', async (context) => {
    const { forge, box, repository } = await setUp(context);
    expect(await forge.check()).toEqual({ defaultBranch: 'main' });
    const [tip, refs] = [repository.commit('main', { 'new.txt': 'news' }), box.git('for-each-ref')];
    expect(await Promise.all(['main', 'main', 'main', 'ain'].map(forge.fetch))).toEqual([tip, tip, tip, null]);
    expect(box.git('show', `${tip}:new.txt`)).toBe('news');
    expect(box.git('for-each-ref')).toBe(refs);
    expect(() => box.read('.git/FETCH_HEAD')).toThrow('ENOENT');
  });

  test('keeps one change across repeats and new versions, and merges only the commit named', async (context) => {
    const { forge, version, proposal, repository, changes, commit, change, merge } = await proposed(context);
    const second = version('second');
    for (const _ of [1, 2])
      expect(await forge.propose(proposal(second, { replaces: [commit] }))).toEqual({ kind: 'open', change });
    expect(await merge(commit)).toMatchObject({ kind: 'not-yet' });
    expect(await forge.inspect(change, second)).toMatchObject({ state: 'open', head: second });

    for (const _ of [1, 2]) expect(await merge(second)).toEqual({ kind: 'accepted' });
    expect(await forge.inspect(change, second)).toEqual({ state: 'merged', head: second });
    expect(repository.file('main', 'a.txt')).toBe('second');
    expect(repository.git('rev-list', '--count', 'main')).toBe('2');
    for (const _ of [1, 2]) await forge.deleteBranch(BRANCH, second);
    expect(await forge.propose(proposal(second))).toEqual({ kind: 'open', change });
    expect(await forge.fetch(BRANCH)).toBeNull();
    expect(await changes()).toHaveLength(1);
  });

  test("neither overwrites nor deletes a person's commit", async (context) => {
    const { forge, box, version, proposal, pushByHand, commit, change } = await proposed(context);
    const theirs = pushByHand({ 'b.txt': 'by hand' });
    const next = proposal(version('second'), { replaces: [commit] });
    expect(await forge.propose(next)).toEqual({ kind: 'foreign', commit: theirs });
    expect(box.git('show', `${theirs}:b.txt`)).toBe('by hand');
    await forge.deleteBranch(BRANCH, commit);
    expect(await forge.inspect(change, commit)).toMatchObject({ state: 'open', head: theirs });
    expect(await forge.fetch(BRANCH)).toBe(forge.amends ? null : theirs);
  });

  test('tells the states of CI apart, and merges neither a conflict nor a closed change', async (context) => {
    const { forge, repository, commit, change, merge, setCi, closeChange } = await proposed(context);
    for (const checks of ['none', 'skipped', 'pending', 'red', 'green']) {
      setCi(checks);
      const failures = checks === 'red' ? [{ id: expect.any(String), text: expect.any(String) }] : [];
      expect(await forge.inspect(change, commit)).toMatchObject({ checks, failures, requests: [] });
    }
    const tip = repository.commit('main', { 'a.txt': 'theirs' });
    expect((await merge(commit)).kind).not.toBe('accepted');
    await closeChange();
    expect(await forge.inspect(change, commit)).toEqual({ state: 'closed' });
    expect(await merge(commit)).toMatchObject({ kind: 'refused' });
    expect(repository.tip('main')).toBe(tip);
  });
}

const RESULTS = {
  none: [],
  skipped: ['skipped'],
  pending: ['pending'],
  green: ['success'],
  red: ['failure', 'pending'],
};

/** For `setCi`. The target's own CI is green, where there is any. */
export function checksFor(state, isChange) {
  const results = isChange || state === 'none' ? RESULTS[state] : RESULTS.green;
  return (isChange && state === 'green' ? ['success', 'success'] : results).map((result, index) => ({
    name: `job ${index}`,
    result,
  }));
}
