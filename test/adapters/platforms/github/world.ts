import { fakeGitHub, ONE_REVIEW } from './fake/index.js';

/** See contracts/world.ts. */
export async function githubWorld(box, context) {
  const hub = await fakeGitHub(box, context);
  const issueOf = (id) => hub.issues.find(({ number }) => number === Number(id));
  const pull = () => hub.pulls.at(-1);
  const runOf = ({ result, ...run }) => ({ ...run, conclusion: result === 'pending' ? null : result });
  return {
    hub,
    tokenVariable: 'GH_TOKEN',
    issueUrl: (id) => `${hub.url}/${hub.name}/issues/${id}`,
    writeNames: {
      open: 'pulls/create',
      update: 'pulls/update',
      merge: 'pulls/merge',
      close: 'issues/update',
      comment: 'issues/create-comment',
      recomment: 'issues/update-comment',
    },
    file({ id, ...fields }) {
      const issue = hub.issue(Number(id), fields);
      return {
        isOpen: () => issue.state === 'open',
        reports: () => hub.commentsOn(issue.number).map(({ body }) => body),
      };
    },
    comment: (id, by, body) => hub.comment(Number(id), by, body),
    label: (id, by, name) =>
      Object.assign(issueOf(id), { labels: [name], labelledBy: { [name]: by }, labelledAt: hub.now() }),
    rewrite: (id, by, body) => Object.assign(issueOf(id), { body, editedBy: by, editedAt: hub.now() }),
    retitle: (id, by, title) => Object.assign(issueOf(id), { title, renamedBy: by, renamedAt: hub.now() }),
    block: (id, on) => Object.assign(issueOf(id), { blockedBy: [issueOf(on)] }),
    upload: (_id, bytes) =>
      hub.downloads.set('/user-attachments/assets/1', bytes) && `${hub.url}/user-attachments/assets/1`,
    openChange(head, body) {
      const sha = hub.repository.commit(head, { 'theirs.txt': '' });
      hub.pulls.push({ number: 90, title: 'Theirs', body, head, sha, base: 'main', state: 'open', reviews: [] });
    },
    setCi: (checks) =>
      Object.assign(hub, { ci: ({ file, pull }) => ({ runs: checks({ file, isChange: Boolean(pull) }).map(runOf) }) }),
    protect({ check, review, isLinear }) {
      const parameters = { ...ONE_REVIEW.parameters, dismiss_stale_reviews_on_push: true };
      const strict = { required_status_checks: [], strict_required_status_checks_policy: true };
      const rules = [
        review && { ...ONE_REVIEW, parameters },
        isLinear && { type: 'required_status_checks', parameters: strict },
      ];
      Object.assign(hub, { protectedBy: check ? [check] : [], rules: rules.filter(Boolean) });
    },
    changes: () =>
      hub.pulls.map(({ title, body, draft, merged, state }) => ({
        title,
        body,
        isDraft: draft,
        state: merged ? 'merged' : state,
      })),
    edit: ({ isDraft = pull().draft, ...fields }) => Object.assign(pull(), fields, { draft: isDraft }),
    review: (by, verdict, body = '') =>
      hub.review(pull(), by, verdict === 'approval' ? 'APPROVED' : 'CHANGES_REQUESTED', body),
    remark: (by, body) => hub.comment(pull().number, by, body),
    thread: (by, path, line, body) => hub.review(pull(), by, 'COMMENTED', '', [{ path, line, body }]),
    resolve() {
      for (const comment of pull().reviews.flatMap(({ comments }) => comments)) comment.isResolved = true;
    },
  };
}
