import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { request as send } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { bareRepository } from '../../../support/bare-repository.js';
import { forgeServer, gitRequest } from '../../../support/forge-server.js';
import { until } from '../../../support/owner.js';
import { PASSWORD } from './server.js';

/** Passes a request on as it is. */
async function forward(gitea, { method, url, headers: { 'transfer-encoding': _, ...headers } }, input) {
  const reply = await new Promise((resolve, reject) =>
    send(
      `${gitea.url}${url}`,
      { method, agent: false, headers: { ...headers, 'content-length': input.length } },
      resolve,
    )
      .on('error', reject)
      .end(input),
  );
  const { 'transfer-encoding': __, ...rest } = reply.headers;
  return { status: reply.statusCode, headers: rest, raw: Buffer.concat(await reply.toArray()) };
}

/** The server's repository. It is read from the disk, since each request costs Gitea several git processes. */
function repositoryAt(served, address, dir) {
  const git = (...args) =>
    execFileSync('git', ['--git-dir', served, ...args], { encoding: 'utf8', stdio: 'pipe' }).trim();
  const orNull = (...args) => {
    try {
      return git(...args);
    } catch {
      return null;
    }
  };
  let copy = null;
  return {
    git,
    tip: (branch) => orNull('rev-parse', '--verify', `refs/heads/${branch}`),
    file: (commit, path) => orNull('show', `${commit}:${path}`),
    /** A person pushes a commit. */
    commit(branch, ...rest) {
      copy ??= bareRepository(dir);
      copy.git('fetch', '--quiet', '--prune', address, '+refs/heads/*:refs/heads/*');
      const commit = copy.commit(branch, ...rest);
      copy.git('push', '--quiet', address, branch);
      return commit;
    },
  };
}

/** As a person does on the page: the API cannot. */
async function resolveOnPage(gitea, path, comments) {
  const cookies = new Map();
  const visit = async (page, fields) => {
    const body = fields && new URLSearchParams({ ...fields, _csrf: cookies.get('_csrf') });
    const headers = { cookie: [...cookies].map((pair) => pair.join('=')).join('; ') };
    const response = await fetch(`${gitea.url}${page}`, {
      method: body ? 'POST' : 'GET',
      body,
      headers,
      redirect: 'manual',
    });
    for (const cookie of response.headers.getSetCookie()) cookies.set(...cookie.split(';')[0].split('='));
    if (response.status >= 400) throw new Error(`${page} answered ${response.status}: ${await response.text()}`);
  };
  await visit('/user/login');
  await visit('/user/login', { user_name: 'maintainer', password: PASSWORD });
  await visit(`/${path}`);
  for (const { id } of comments)
    await visit(`/${path}/issues/resolve_conversation`, { origin: 'timeline', action: 'Resolve', comment_id: id });
}

/** See contracts/world.ts. The product reaches the server through a relay, which has the hooks for faults and plays CI. */
export async function giteaWorld(gitea, box, context) {
  const hub = await forgeServer(context);
  const path = `maintainer/calc-${randomBytes(4).toString('hex')}`;
  const api = (by, route, body) => gitea.api(by, route.replace(' ', ` /repos/${path}/`), body);
  const boss = (route, body) => api('maintainer', route, body);
  await gitea.api('maintainer', 'POST /user/repos', { name: path.split('/')[1] });
  const address = `${gitea.url.replace('//', `//maintainer:${gitea.tokens.maintainer}@`)}/${path}.git`;
  box.git('push', '--quiet', address, 'main');
  box.git('remote', 'add', 'origin', `${hub.url}/${path}.git`);
  const repository = repositoryAt(gitea.dirOf(path), address, join(box.folder, 'origin.git'));
  await boss('PUT collaborators/runner', { permission: 'write' });
  await boss('PUT collaborators/reader', { permission: 'read' });
  // Gitea takes a moment to see that the repository is no longer empty.
  await until(() => boss('GET branches/main').catch(() => null));

  let checks = () => [{ name: 'build', result: 'success' }];
  const [posted, files] = [new Set(), new Map()];
  const pulls = async () => (await boss('GET pulls?state=all&sort=oldest')).sort((a, b) => a.number - b.number);
  const last = async () => (await pulls()).at(-1);
  const playCi = async (ref) => {
    const sha = ref === 'main' ? repository.tip('main') : ref;
    const file = (name) =>
      (files.has(sha + name) ? files : files.set(sha + name, repository.file(sha, name))).get(sha + name);
    const isChange =
      repository.git('for-each-ref', `--points-at=${sha}`, 'refs/pull', 'refs/heads/autoresearch') !== '';
    for (const { name, result, summary } of checks({ file, isChange })) {
      if (posted.has(`${sha} ${name} ${result}`)) continue;
      for (const key of posted) if (key.startsWith(`${sha} ${name} `)) posted.delete(key);
      posted.add(`${sha} ${name} ${result}`);
      await boss(`POST statuses/${sha}`, { context: name, state: result, description: summary });
    }
  };
  hub.route = (request, url, input) => {
    const answer = async () => {
      const [, ref] = /\/commits\/(\w+)\/statuses$/.exec(url.pathname) ?? [];
      if (ref && url.pathname.includes(path)) await playCi(ref);
      return forward(gitea, request, input);
    };
    if (url.pathname.includes('.git/')) return { ...gitRequest(url, input), answer };
    const name = `${request.method} ${url.pathname.replace(`/api/v1/repos/${path}/`, '').replace(/\/\d+\b/g, '/*')}`;
    return { name, writes: request.method !== 'GET', answer };
  };
  Object.assign(hub, {
    repository,
    token: gitea.tokens.runner,
    env: { GITEA_URL: hub.url, GITEA_TOKEN: gitea.tokens.runner },
  });

  let filed = 0;
  const labelId = async (name) =>
    (
      (await boss('GET labels')).find((label) => label.name === name) ??
      (await boss('POST labels', { name, color: '#ffffff' }))
    ).id;
  // Gitea's times are whole seconds, so each deed gets the start of one to itself.
  const nextSecond = () => sleep(1020 - (Date.now() % 1000));
  const review = async (by, fields) => api(by, `POST pulls/${(await last()).number}/reviews`, fields);
  return {
    hub,
    path,
    tokenVariable: 'GITEA_TOKEN',
    issueUrl: (id) => `${hub.url}/${path}/issues/${id}`,
    writeNames: {
      open: 'POST pulls',
      update: 'PATCH pulls/*',
      merge: 'POST pulls/*/merge',
      close: 'PATCH issues/*',
      comment: 'POST issues/*/comments',
      recomment: 'PATCH issues/comments/*',
    },
    async file({ id, by = 'maintainer', title = `Issue ${id}`, body }) {
      while (++filed < Number(id))
        await boss(`DELETE issues/${(await boss('POST issues', { title: 'A gap' })).number}`);
      await api(by, 'POST issues', { title, body });
      return {
        isOpen: async () => (await boss(`GET issues/${id}`)).state === 'open',
        reports: async () => (await boss(`GET issues/${id}/comments`)).map((comment) => comment.body),
      };
    },
    comment: (id, by, body) => api(by, `POST issues/${id}/comments`, { body }),
    async label(id, by, name) {
      const labels = [await labelId(name)];
      await api(by, `DELETE issues/${id}/labels`);
      await nextSecond();
      await api(by, `POST issues/${id}/labels`, { labels });
    },
    later: nextSecond,
    rewrite: (id, by, body) => nextSecond().then(() => api(by, `PATCH issues/${id}`, { body })),
    retitle: (id, by, title) => nextSecond().then(() => api(by, `PATCH issues/${id}`, { title })),
    block: (id, on) =>
      boss(`POST issues/${id}/dependencies`, { index: Number(on), owner: 'maintainer', repo: path.split('/')[1] }),
    async upload(id, bytes) {
      const form = new FormData();
      form.set('attachment', new Blob([bytes]), 'shot.png');
      const { uuid } = await boss(`POST issues/${id}/assets`, form);
      await gitea.api('maintainer', `PATCH /repos/${path}`, { private: true });
      return `/attachments/${uuid}`;
    },
    async openChange(head, body) {
      repository.commit(head, { 'theirs.txt': '' });
      await boss('POST pulls', { head, base: 'main', title: 'Theirs', body });
    },
    setCi(given) {
      checks = given;
    },
    async protect({ check, review: needsReview, isLinear }) {
      await boss('DELETE branch_protections/main').catch(() => {});
      await boss('POST branch_protections', {
        ...{
          rule_name: 'main',
          enable_push: true,
          enable_push_whitelist: true,
          push_whitelist_usernames: ['maintainer'],
        },
        ...(check && { enable_status_check: true, status_check_contexts: [check] }),
        // Gitea takes in a push in the background. Dismissing would also hit an approval that is given meanwhile.
        ...(needsReview && { required_approvals: 1, ignore_stale_approvals: true }),
        block_on_outdated_branch: isLinear,
      });
    },
    changes: async () =>
      (await pulls()).map(({ title, body, draft, merged, state }) => ({
        ...{ title: title.replace(/^WIP: /, ''), body, isDraft: draft },
        state: merged ? 'merged' : state,
      })),
    async edit({ title, isDraft, labels, ...fields }) {
      const pull = await last();
      const typed = (title ?? pull.title).replace(/^(WIP: )?/, (isDraft ?? pull.draft) ? 'WIP: ' : '');
      await boss(`PATCH pulls/${pull.number}`, { ...fields, title: typed });
      if (labels) await boss(`PUT issues/${pull.number}/labels`, { labels: await Promise.all(labels.map(labelId)) });
    },
    review: (by, verdict, body = '') =>
      review(by, { event: verdict === 'approval' ? 'APPROVED' : 'REQUEST_CHANGES', body }),
    remark: async (by, body) => api(by, `POST issues/${(await last()).number}/comments`, { body }),
    thread: (by, file, line, body) =>
      review(by, { event: 'COMMENT', comments: [{ path: file, new_position: line, body }] }),
    async resolve() {
      const { number } = await last();
      const reviews = await boss(`GET pulls/${number}/reviews`);
      const comments = await Promise.all(reviews.map(({ id }) => boss(`GET pulls/${number}/reviews/${id}/comments`)));
      await resolveOnPage(gitea, path, comments.flat());
    },
  };
}
