import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect } from 'vitest';
import { bareRepository } from './repository.js';
import { listener } from './server.js';

export const PASSING = { runs: [{ name: 'build', conclusion: 'success' }] };
export const MERGE_QUEUE = { type: 'merge_queue' };
export const ONE_REVIEW = {
  type: 'pull_request',
  parameters: {
    required_approving_review_count: 1,
    dismiss_stale_reviews_on_push: false,
    require_code_owner_review: false,
    require_last_push_approval: false,
    required_review_thread_resolution: false,
  },
};

const CLOSING = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+#(\d+)/gi;

/**
 * A GitHub with one repository, on loopback, for as long as a test lasts. Its fields are its state: a test reads
 * them, and sets them to script it. It becomes the `origin` of the checkout that `git` runs in.
 */
export async function fakeGitHub({ folder, git }, { onTestFinished }) {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const repository = bareRepository(join(folder, 'origin.git'));
  let lastId = 0;
  const hub = {
    url,
    apiUrl: `${url}/api/v3`,
    name: 'acme/calc',
    /** Not shaped like a real one, so that only knowing its value can hide it. */
    token: `t0ken-${randomBytes(12).toString('hex')}`,
    login: 'runner',
    access: { runner: 'write', maintainer: 'admin', reader: 'read' },
    repository,
    settings: {
      default_branch: 'main',
      permissions: { admin: false, push: true, pull: true },
      allow_squash_merge: true,
      allow_rebase_merge: true,
      allow_merge_commit: true,
    },
    hasDrafts: true,
    rules: [],
    /** The checks that classic protection requires. */
    protectedBy: [],
    pageSize: 100,
    /** For this many reads, mergeability is still being worked out. */
    mergeabilityLag: 0,
    issues: [],
    comments: [],
    pulls: [],
    merges: [],
    downloads: new Map(),
    largeFiles: new Map(),
    /** By name: an operation id, `git/push`, `git/delete` or `graphql/mutation`. */
    requests: [],
    writes: [],
    violations: [],

    /** Given `{ sha, file(path), pull }`, gives `{ runs, statuses, suites }`. */
    ci: () => PASSING,
    /** Given a request's name. It may give a reply to send instead, or 'cut short'. */
    before: () => {},
    /** Given a write's name, before its reply is sent. It may give 'lose'. */
    afterWrite: () => {},
    failNext(name, ...replies) {
      const { before } = hub;
      hub.before = (asked) => (asked === name && replies.shift()) || before(asked);
    },
    /** Loses the first reply to each kind of write, after calling `also`. Gives the growing list of those lost. */
    loseEachReplyOnce(also = () => {}) {
      const lost = [];
      hub.afterWrite = async (name) => {
        if (lost.includes(name)) return;
        lost.push(name);
        await also(name);
        return 'lose';
      };
      return lost;
    },

    nextId: () => ++lastId,
    issue(number, fields = {}) {
      hub.issues.push({ number, title: `Issue ${number}`, body: null, state: 'open', ...fields });
      return hub.issues.at(-1);
    },
    comment(number, by, body) {
      hub.comments.push({ id: hub.nextId(), number, by, body });
      return hub.comments.at(-1);
    },
    commentsOn: (number) => hub.comments.filter((comment) => comment.number === number),
    review: (pull, by, state, body = '', comments = []) =>
      pull.reviews.push({ id: hub.nextId(), by, state, body, comments }),
    headOf(pull) {
      if (pull.state === 'open' || !pull.sha) pull.sha = repository.tip(pull.head) ?? pull.sha;
      return pull.sha;
    },
    /** What the merge button and the queue do, closing keywords included. */
    merge(pull, { merge_method: method = 'squash', commit_title = pull.title, commit_message = pull.body } = {}) {
      const [base, head] = [repository.tip(pull.base), hub.headOf(pull)];
      const message = `${commit_title}\n\n${commit_message}`;
      const parents = method === 'merge' ? [base, head] : [base];
      const commit = repository.land(pull.base, repository.mergedTree(base, head), message, parents);
      Object.assign(pull, { state: 'closed', merged: true, queued: false });
      hub.merges.push({ number: pull.number, method, head });
      const named = [...`${message}\n${pull.body}`.matchAll(CLOSING)].map(([, number]) => Number(number));
      for (const issue of hub.issues) if (named.includes(issue.number)) issue.state = 'closed';
      return commit;
    },
  };
  server.on('request', listener(hub));
  git('push', '--quiet', repository.dir, 'main');
  git('remote', 'add', 'origin', `${url}/${hub.name}.git`);
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(hub.violations).toEqual([]);
  });
  return Object.assign(hub, { env: { GITHUB_API_URL: hub.apiUrl, GH_TOKEN: hub.token } });
}
