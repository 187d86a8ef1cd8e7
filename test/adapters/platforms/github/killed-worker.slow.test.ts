import { expect, test } from 'vitest';
import { newUser } from '../../../support/service.js';
import { MERGE_QUEUE } from './fake/index.js';
import { hosted } from './hosted.js';

function leftByAnEarlierRun(hub) {
  const pull = { number: 11, title: 'Old', body: '', head: 'autoresearch/issue-010', base: 'main', reviews: [] };
  hub.pulls.push({
    ...pull,
    sha: hub.repository.tip('main'),
    state: 'open',
    draft: true,
    merged: false,
    queued: false,
  });
  hub.comment(10, hub.login, '<!-- autoresearch:outcome -->\nblocked');
}

function withQueue(hub) {
  hub.rules = [MERGE_QUEUE];
  let looks = 0;
  hub.before = (name) => {
    if (name === 'issues/get' && hub.pulls[0]?.queued && ++looks === 2) hub.merge(hub.pulls[0]);
  };
}

/** Recovery takes seconds, so runs share each kill: every one is held at its next write until all have made theirs. */
const RUNS = [
  { killedAfter: ['git/push', 'pulls/create', 'pulls/merge'] },
  { killedAfter: ['graphql/mutation', 'pulls/update', 'issues/update-comment'], arrange: leftByAnEarlierRun },
  { killedAfter: ['git/delete', 'issues/update', 'issues/create-comment'] },
  { killedAfter: ['pulls/merge-async'], arrange: withQueue },
];

test('a worker killed just after any write leaves one pull request, one merge and one comment', async (context) => {
  const user = newUser();
  const killed = [];
  const kills = [0, 1, 2].map((nth) => {
    const kill = { awaited: RUNS.filter(({ killedAfter }) => killedAfter[nth]).length };
    const ready = new Promise((resolve) => Object.assign(kill, { arrive: () => --kill.awaited === 0 && resolve() }));
    const done = ready.then(async () => {
      killed.push((await user.status()).workerPid);
      process.kill(killed.at(-1), 'SIGKILL');
    });
    return Object.assign(kill, { done });
  });

  const runs = RUNS.map(async ({ killedAfter, arrange }) => {
    const { box, hub, issue } = await hosted(context, { root: user.dir });
    arrange?.(hub);
    hub.afterWrite = async (name) => {
      const kill = kills[killedAfter.indexOf(name)];
      kill?.arrive();
      await kill?.done;
    };
    expect(await box.start(...(hub.pulls.length > 0 ? ['-c'] : []))).toMatchObject({
      status: 'completed',
      agentCalls: 2,
    });
    expect(hub.writes).toEqual([...new Set(hub.writes)]);
    expect(hub.writes).toEqual(expect.arrayContaining(killedAfter));
    expect([hub.pulls.length, hub.merges.length, hub.comments.length, box.calls().length]).toEqual([1, 1, 1, 2]);
    expect(issue.state).toBe('closed');
  });
  await Promise.all(runs);
  expect(new Set(killed).size).toBe(3);
});
