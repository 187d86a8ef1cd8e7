import { checkout, withChange } from '../contracts/checkout.js';
import { fakeGitHub } from './fake/index.js';

/** The adapters, on a checkout of a fake GitHub's repository that has issue 10. */
export async function connected(context) {
  const box = checkout();
  const hub = await fakeGitHub(box, context);
  return { box, hub, issue: hub.issue(10), ...(await box.open(hub.env)) };
}

/** The same, with a pull request open. */
export async function withPull(context) {
  const world = await withChange(await connected(context));
  return { ...world, pull: world.hub.pulls[0] };
}
