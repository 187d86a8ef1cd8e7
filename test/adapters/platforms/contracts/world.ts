// What GitHub, GitLab and Gitea must all do. A `world` is one of them, with a repository that is a sandbox's origin,
// and with four people: `runner` has the token, `maintainer` may write too, `reader` may read, and `stranger` is anyone.
//
// It has the `hub` of support/forge-server.ts, with its `repository` and `env`, the `writeNames` of that hub, and what people do:
// - to issues: `file`, `comment`, `label`, `rewrite`, `retitle`, `block`, `upload`;
// - to the repository: `protect({ check, review, isLinear })`, `openChange`, and `setCi`, whose function is given
//   `{ file(path), isChange }` and gives `{ name, result, summary }` for each check;
// - to the latest change: `edit`, `review`, `remark`, `thread`, `resolve`. `changes()` lists them all.
import { describe, test } from 'vitest';
import { sandbox } from '../../../support/sandbox.js';
import { ISSUE } from '../../../support/scenario.js';
import { checkout } from './checkout.js';
import { checksFor, forgeContract } from './forge.js';
import { platformContract } from './platform.js';
import { trackerContract } from './tracker.js';

export const GREEN = [{ name: 'build', result: 'success' }];
export const RED = [{ name: 'build', result: 'failure', summary: 'One style problem' }];

/** The adapters, on a checkout of that world's repository. */
export async function connectedTo(makeWorld, context) {
  const box = checkout();
  const world = await makeWorld(box, context);
  const { tracker, forge } = await box.open(world.hub.env);
  // As a run does. A real server checks a change in the background, for as long as that takes.
  const merge = async (...input) => {
    const reply = await forge.merge(...input);
    return /still working out/.test(reply.reason) ? merge(...input) : reply;
  };
  return { ...world, box, repository: world.hub.repository, tracker, forge: { ...forge, merge } };
}

/** A sandbox whose issue 1 is in that world, where main is protected and needs the check `build`. */
export async function hostedOn(
  makeWorld,
  context,
  { config = {}, body = ISSUE.replace(/^.*\n\n/, ''), ...options } = {},
) {
  const timeouts = { ciGrace: '40ms', ciPoll: '200ms', ...config.timeouts };
  const box = sandbox({ ...options, issue: null, config: { ...config, timeouts } });
  const world = await makeWorld(box, context);
  Object.assign(box.env, world.hub.env);
  await world.protect({ check: 'build' });
  const issue = await world.file({ id: '1', title: 'Add subtraction', body });
  const start = (...flags) => box.json(['start', '1', ...flags]);
  return {
    ...world,
    box,
    issue,
    start,
    repository: world.hub.repository,
    roles: () => box.calls().map(({ role }) => role),
  };
}

/** Does something just after the change is opened, before the product hears that it is. */
export function onceOpen({ hub, writeNames }, act) {
  hub.afterWrite = async (name) => {
    if (name === writeNames.open) await act();
  };
}

export function adapterContracts(makeWorld) {
  describe('the tracker contract', () =>
    trackerContract(async (issue, context) => {
      const world = await connectedTo(makeWorld, context);
      return { ...world, ...(await world.file(issue)) };
    }));

  describe('the forge contract', () =>
    forgeContract(async (context) => {
      const world = await connectedTo(makeWorld, context);
      return {
        ...world,
        setCi: (state) => world.setCi(({ isChange }) => checksFor(state, isChange)),
        closeChange: () => world.edit({ state: 'closed' }),
      };
    }));
}

export function commandContract(makeWorld) {
  test.concurrent('doctor tells a good token from a bad one', async (context) => {
    const { box, tokenVariable } = await hostedOn(makeWorld, context);
    const told = async (env) => (await box.json(['doctor'], env)).checks.find(({ check }) => check === 'issues');
    context.expect([await told({}), await told({ [tokenVariable]: 'wr0ng-t0ken' })]).toMatchObject([
      { state: 'ok', detail: context.expect.stringContaining('with access to push') },
      { state: 'failed', fix: context.expect.stringContaining(tokenVariable) },
    ]);
  });

  describe('the platform contract', () =>
    platformContract(async (box, context) => {
      const world = await makeWorld(box, context);
      const { hub, writeNames: names } = world;
      Object.assign(box.env, hub.env);
      return {
        ...world,
        flags: [],
        secrets: [hub.token, ...['oauth2', 'x-access-token'].map((user) => btoa(`${user}:${hub.token}`))],
        redUnless: (isFine) => world.setCi((commit) => (isFine(commit) ? GREEN : RED)),
        requireReview: (review) => world.protect({ check: 'build', review }),
        loseReplies: hub.loseEachReplyOnce,
        writes: [
          'git/push',
          names.open,
          'git/push',
          names.comment,
          names.merge,
          'git/delete',
          names.close,
          names.recomment,
        ],
        lockedOut: {
          flags: [],
          env: { [world.tokenVariable]: 'wr0ng-t0ken' },
          says: new RegExp(`401.*${world.tokenVariable}`, 's'),
        },
      };
    }));
}
