import { join } from 'node:path';
import { bareRepository } from '../../../../support/bare-repository.js';
import { forgeServer, ticking } from '../../../../support/forge-server.js';
import { router } from './server.js';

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
export async function fakeGitHub({ folder, git }, context) {
  const hub = await forgeServer(context);
  const { url } = hub;
  const repository = bareRepository(join(folder, 'origin.git'));
  let lastId = 0;
  Object.assign(hub, {
    apiUrl: `${url}/api/v3`,
    name: 'acme/calc',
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
    /** How many approvals it requires. */
    classicApprovals: 0,
    pageSize: 100,
    /** For this many reads, mergeability is still being worked out. */
    mergeabilityLag: 0,
    issues: [],
    /** Besides those that are in use. */
    labels: [],
    comments: [],
    pulls: [],
    merges: [],
    now: ticking(),
    /** Classic protection wants signed commits. */
    needsSignatures: false,

    /** Given `{ sha, file(path), pull }`, gives `{ runs, statuses, suites, workflows }`. */
    ci: () => PASSING,
    nextId: () => ++lastId,
    issue(number, fields = {}) {
      hub.issues.push({ number, title: `Issue ${number}`, body: null, state: 'open', ...fields });
      return hub.issues.at(-1);
    },
    comment(number, by, body) {
      hub.comments.push({ id: hub.nextId(), number, by, body, at: hub.now() });
      return hub.comments.at(-1);
    },
    commentsOn: (number) => hub.comments.filter((comment) => comment.number === number),
    review: (pull, by, state, body = '', comments = []) =>
      pull.reviews.push({ id: hub.nextId(), by, state, body, comments, commit: hub.headOf(pull) }),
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
  });
  hub.route = router(hub);
  git('push', '--quiet', repository.dir, 'main');
  git('remote', 'add', 'origin', `${url}/${hub.name}.git`);
  return Object.assign(hub, { env: { GITHUB_API_URL: hub.apiUrl, GH_TOKEN: hub.token } });
}
