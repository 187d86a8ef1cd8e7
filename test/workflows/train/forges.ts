// A project on the GitHub fake or on a real Gitea, with CI that runs by itself and many issues.
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fakeGitHub } from '../../adapters/platforms/github/fake/index.js';
import { until } from '../../support/owner.js';
import { backlog, bodyOf } from '../batch/backlog.js';
import { playCi } from './ci.js';

export async function onGitHub(box, context) {
  const hub = await fakeGitHub(box, context);
  Object.assign(box.env, hub.env);
  const ci = playCi(hub.repository.dir, () => {}, context);
  hub.ci = ({ sha }) => {
    const result = ci.resultOf(sha);
    return result ? { runs: [{ name: 'build', conclusion: result === 'pending' ? null : result }] } : {};
  };
  return { hub, ci, file: (id, body) => hub.issue(id, { title: `Part ${id}`, body }) };
}

/** The product talks to the server itself. `settings` are the repository's. */
export const onGitea = (gitea, settings) => async (box, context) => {
  const name = `calc-${randomBytes(4).toString('hex')}`;
  const path = `maintainer/${name}`;
  const api = (route, body, by = 'maintainer') => gitea.api(by, route.replace(' ', ` /repos/${path}/`), body);
  await gitea.api('maintainer', 'POST /user/repos', { name });
  if (settings) await gitea.api('maintainer', `PATCH /repos/${path}`, { has_pull_requests: true, ...settings });
  await api('PUT collaborators/runner', { permission: 'write' });
  box.git(
    'push',
    '--quiet',
    `${gitea.url.replace('//', `//maintainer:${gitea.tokens.maintainer}@`)}/${path}.git`,
    'main',
  );
  box.git('remote', 'add', 'origin', `${gitea.url}/${path}.git`);
  // Gitea takes a moment to see that the repository is no longer empty.
  await until(() => api('GET branches/main').catch(() => null));
  Object.assign(box.env, { GITEA_URL: gitea.url, GITEA_TOKEN: gitea.tokens.runner });
  const post = (commit, state) => api(`POST statuses/${commit}`, { context: 'build', state });
  const ci = playCi(gitea.dirOf(path), post, context);
  return { api, ci, file: (id, body, more) => api('POST issues', { title: `Part ${id}`, body, ...more }) };
};

/** Issues 1 to `count`, each of which adds done-<id>.txt. The gate notes each tree that it passes. */
export async function project(forge, context, count, { config = {}, gate = 'true', ...options } = {}) {
  const box = backlog({}, options);
  const test = `${gate} && git rev-parse 'HEAD^{tree}' >> ${box.folder}/gated`;
  const timeouts = { ciGrace: '40ms', ciPoll: '300ms', ...config.timeouts };
  box.configure({ gates: { test }, concurrency: 8, ...config, timeouts });
  const { file, ...rest } = await forge(box, context);
  for (let id = 1; id <= count; id++) await file(id, bodyOf(id));
  const wasGated = (tree) => existsSync(join(box.folder, 'gated')) && box.read('../gated').includes(tree);
  /** The subjects of the commits on main whose very tree has not passed both the gates and CI. */
  const untried = () =>
    rest.ci.landed().flatMap(({ tree, subject }) => (wasGated(tree) && rest.ci.hasPassed(tree) ? [] : subject));
  return { box, file, untried, ...rest };
}
