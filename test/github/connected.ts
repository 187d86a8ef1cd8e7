import { checkout, proposalOf } from '../contracts/checkout.js';
import { fakeGitHub } from './fake/index.js';

/** The adapters, on a checkout of a fake GitHub's repository that has issue 10. */
export async function connected(context) {
  const box = checkout();
  const hub = await fakeGitHub(box, context);
  return { box, hub, issue: hub.issue(10), ...(await box.open(hub.env)) };
}

/** The same, with a pull request open. */
export async function withPull(context) {
  const world = await connected(context);
  const commit = world.box.version({ 'a.txt': 'first' });
  const { change } = await world.forge.propose(proposalOf(commit));
  return {
    ...world,
    commit,
    pull: world.hub.pulls[0],
    inspect: () => world.forge.inspect(change, commit),
    merge: () => world.forge.merge(change, { commit, target: 'main', message: 'feat: subject\n\nIssue: #10' }),
  };
}
