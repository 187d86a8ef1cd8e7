import { afterAll, beforeAll, describe, test } from 'vitest';
import { until } from '../../../support/owner.js';
import { hasGitea, startGitea } from '../gitea/server.js';
import { giteaWorld } from '../gitea/world.js';
import { withChange } from './checkout.js';
import { deliveryContract } from './delivery.js';
import { peopleContract } from './people.js';
import { vouchingContract, watchingContract } from './watching.js';
import { adapterContracts, commandContract, connectedTo, hostedOn } from './world.js';

describe.runIf(hasGitea).concurrent('a real Gitea', () => {
  let gitea = null;
  beforeAll(async () => {
    gitea = await startGitea();
  });
  afterAll(() => gitea?.stop());
  const makeWorld = (box, context) => giteaWorld(gitea, box, context);

  // The longest go first, so that the rest fill their waits.
  deliveryContract(makeWorld);
  commandContract(makeWorld);
  peopleContract(makeWorld);
  watchingContract(makeWorld);
  adapterContracts(makeWorld);

  describe('in a private repository', () =>
    vouchingContract(
      async (box, context) => {
        const world = await makeWorld(box, context);
        await gitea.api('maintainer', `PATCH /repos/${world.path}`, { private: true });
        await gitea.api('maintainer', `PUT /repos/${world.path}/collaborators/stranger`, { permission: 'read' });
        return world;
      },
      { tellsOfEdits: false },
    ));

  test.concurrent("doctor checks the token's scopes and rights, and writes nothing", async (context) => {
    const { expect } = context;
    const { box, hub, path } = await hostedOn(makeWorld, context);
    const told = async (GITEA_TOKEN) => {
      const { stdout } = await box.cli(['doctor', '--json'], { GITEA_TOKEN });
      return JSON.parse(stdout).checks.find(({ check }) => check === 'issues');
    };
    expect(await told(hub.token)).toMatchObject({
      state: 'ok',
      detail: expect.stringMatching(/^gitea .*1 open issue/),
    });
    expect(await told(gitea.tokens.reader)).toMatchObject({
      state: 'failed',
      detail: expect.stringContaining('cannot write'),
    });
    const narrow = await gitea.tokenFor('runner', ['write:repository', 'read:issue', 'read:user']);
    expect(await told(narrow)).toMatchObject({ state: 'failed', detail: expect.stringContaining('write:issue') });
    const only = { enable_merge_whitelist: true, merge_whitelist_usernames: ['maintainer'] };
    await gitea.api('maintainer', `PATCH /repos/${path}/branch_protections/main`, only);
    expect(await told(hub.token)).toMatchObject({
      state: 'warning',
      fix: expect.stringContaining('may not merge into main'),
    });
    expect(hub.writes).toEqual([]);
  });

  test.concurrent('what Gitea would answer with an error of its own is told beforehand', async (context) => {
    const { expect } = context;
    const { path, file, block, merge, repository } = await withChange(await connectedTo(makeWorld, context));
    await gitea.api('maintainer', `PATCH /repos/${path}`, {
      has_pull_requests: true,
      allow_squash_merge: false,
      allow_rebase: false,
    });
    repository.commit('main', { 'NEWS.md': '' });
    await until(async () => (await merge()).kind === 'behind');
    await file({ id: '1' });
    await block('1', '2');
    const refusal = { kind: 'refused', reason: expect.stringMatching(/depends on \S+\/issues\/2/) };
    // While Gitea checks it again, the answer is "not yet".
    await expect.poll(merge, { timeout: 60_000 }).toMatchObject(refusal);
  });

  test.concurrent("a team that can only read is never taken for writers, and an organisation's label is found", async (context) => {
    const { expect } = context;
    const { box, hub, path, file } = await connectedTo(makeWorld, context);
    await file({ id: '1', by: 'stranger', body: '' });
    const boss = (route, body) => gitea.api('maintainer', route, body);
    const moved = path.replace('maintainer', 'acme');
    await boss('POST /orgs', { username: 'acme' });
    await boss(`POST /repos/${path}/transfer`, { new_owner: 'acme' });
    const units = ['repo.code', 'repo.issues', 'repo.pulls'];
    const team = await boss('POST /orgs/acme/teams', {
      name: 'staff',
      permission: 'read',
      includes_all_repositories: true,
      units,
    });
    await boss(`PUT /teams/${team.id}/members/stranger`);
    box.git('remote', 'set-url', 'origin', `${hub.url}/${moved}.git`);
    const { forge, tracker } = await box.open(hub.env);
    for (const verb of [forge.check, () => tracker.survey(null)])
      await expect(verb()).rejects.toThrow(/team staff.*administrator/);
    await boss(`PUT /repos/${moved}/collaborators/runner`, { permission: 'admin' });
    await forge.check();
    expect((await tracker.survey(null)).issues).toMatchObject([{ trusted: false }]);

    const { id } = await boss('POST /orgs/acme/labels', { name: 'Ready', color: '#ffffff' });
    await expect(tracker.requireLabel('ready')).rejects.toThrow(/no label "ready".*read:organization/);
    const GITEA_TOKEN = await gitea.tokenFor('runner', ['read:repository', 'read:issue', 'read:organization']);
    await (await box.open({ ...hub.env, GITEA_TOKEN })).tracker.requireLabel('ready');
    await boss(`POST /repos/${moved}/issues/1/labels`, { labels: [id] });
    await tracker.requireLabel('ready');
    expect((await tracker.survey('ready')).issues).toMatchObject([{ trusted: true }]);
  });
});
