import { AT, invalid, notFound, paged, refuse, tooLong } from './replies.js';

const ALLOWED_BY = { squash: 'allow_squash_merge', rebase: 'allow_rebase_merge', merge: 'allow_merge_commit' };
export const NO_DRAFTS = 'Draft pull requests are not supported in this repository.';

const ruleOf = (hub, type) => hub.rules.find((each) => each.type === type);

function reviewsOf(hub, pull) {
  const dismisses = ruleOf(hub, 'pull_request')?.parameters.dismiss_stale_reviews_on_push;
  const isStale = ({ state, commit }) => dismisses && state === 'APPROVED' && commit !== hub.headOf(pull);
  return pull.reviews.map((review) => (isStale(review) ? { ...review, state: 'DISMISSED' } : review));
}

export const approvalsOf = (hub, pull) => reviewsOf(hub, pull).filter(({ state }) => state === 'APPROVED').length;

/** Only required checks count. No commit in a test is signed. */
export function isBlocked(hub, pull) {
  const hasPassed = (required) =>
    hub.reportsOn(hub.headOf(pull)).runs.some(({ name, conclusion }) => name === required && conclusion === 'success');
  return (
    approvalsOf(hub, pull) <
      Math.max(hub.classicApprovals, ruleOf(hub, 'pull_request')?.parameters.required_approving_review_count ?? 0) ||
    !hub.protectedBy.every(hasPassed) ||
    hub.needsSignatures ||
    Boolean(ruleOf(hub, 'required_signatures'))
  );
}

/** Handlers for the repository and its pull requests. */
export function pullRoutes(hub) {
  const { repository, headOf } = hub;
  const rule = (type) => ruleOf(hub, type);
  const isBehind = (pull) =>
    rule('required_status_checks')?.parameters.strict_required_status_checks_policy &&
    repository.git('merge-base', pull.base, headOf(pull)) !== repository.tip(pull.base);
  const stateOf = (pull) => (isBehind(pull) && 'behind') || (isBlocked(hub, pull) ? 'blocked' : 'clean');
  const mergeable = (pull) => repository.mergedTree(repository.tip(pull.base), headOf(pull)) !== null;
  const listed = (pull) => ({
    number: pull.number,
    node_id: `PR_${pull.number}`,
    html_url: `${hub.url}/${hub.name}/pull/${pull.number}`,
    state: pull.state,
    title: pull.title,
    body: pull.body,
    draft: pull.draft,
    labels: (pull.labels ?? []).map((name) => ({ name })),
    merged_at: pull.merged ? AT : null,
    head: { ref: pull.head, sha: headOf(pull), repo: { id: pull.isFork ? 2 : 1 } },
    base: { ref: pull.base, repo: { id: 1 } },
  });
  const whole = (pull) => {
    const isKnown = pull.state === 'open' && hub.mergeabilityLag-- <= 0;
    const state = isKnown && (mergeable(pull) ? stateOf(pull) : 'dirty');
    const mergeability = { mergeable: state ? state !== 'dirty' : null, mergeable_state: state || 'unknown' };
    return { ...listed(pull), merged: pull.merged, ...mergeability };
  };
  const onPull = (handle) => (request) => {
    const pull = hub.pulls.find(({ number }) => number === Number(request.pull_number));
    return pull ? handle(pull, request) : notFound();
  };
  return {
    'repos/get': () => ({ body: { owner: { login: hub.name.split('/')[0] }, ...hub.settings } }),
    'pulls/list': (request) => {
      const { head, state = 'open' } = request.query;
      const wanted = (pull) =>
        ['all', pull.state].includes(state) && (!head || head === `${hub.name.split('/')[0]}:${pull.head}`);
      return paged(hub, request, hub.pulls.filter(wanted).map(listed).reverse());
    },
    'pulls/create': ({ body }) => {
      if (!repository.tip(body.head) || !repository.tip(body.base)) return invalid('No such branch');
      if (hub.pulls.some(({ head, state }) => head === body.head && state === 'open'))
        return invalid(`A pull request already exists for ${body.head}.`);
      if (body.draft && !hub.hasDrafts) return invalid(NO_DRAFTS);
      if (tooLong(body.body)) return tooLong(body.body);
      const number = Math.max(0, ...[...hub.issues, ...hub.pulls].map((each) => each.number)) + 1;
      hub.pulls.push({ draft: false, ...body, number, state: 'open', merged: false, queued: false, reviews: [] });
      return { status: 201, body: whole(hub.pulls.at(-1)) };
    },
    'pulls/get': onPull((pull) => ({ body: whole(pull) })),
    'pulls/update': onPull((pull, { body }) => tooLong(body.body) || { body: whole(Object.assign(pull, body)) }),
    'pulls/list-reviews': onPull((pull, request) => {
      const shown = reviewsOf(hub, pull).map(({ id, by, state, body }) => ({ id, user: { login: by }, state, body }));
      return paged(hub, request, shown);
    }),
    'pulls/list-comments-for-review': onPull(({ reviews }, request) =>
      paged(
        hub,
        request,
        reviews
          .find(({ id }) => id === Number(request.review_id))
          .comments.map(({ isResolved, ...comment }) => comment),
      ),
    ),
    'pulls/merge': onPull((pull, { body }) => {
      if (pull.state !== 'open' || pull.draft || !mergeable(pull)) return refuse(405, 'Pull Request is not mergeable');
      if (body.sha && body.sha !== headOf(pull)) return refuse(409, 'Head branch was modified.');
      if (rule('merge_queue')) return refuse(405, 'Changes must be made through the merge queue.');
      if (!hub.settings[ALLOWED_BY[body.merge_method ?? 'merge']]) return refuse(405, 'That method is not allowed.');
      if (stateOf(pull) !== 'clean' && hub.access[hub.login] !== 'admin') return refuse(405, 'A review is required.');
      return { body: { merged: true, sha: hub.merge(pull, body) } };
    }),
  };
}
