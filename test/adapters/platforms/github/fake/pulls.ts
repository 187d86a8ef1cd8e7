import { AT, invalid, notFound, paged, refuse, tooLong } from './replies.js';

const ALLOWED_BY = { squash: 'allow_squash_merge', rebase: 'allow_rebase_merge', merge: 'allow_merge_commit' };
export const NO_DRAFTS = 'Draft pull requests are not supported in this repository.';

/** Handlers for the repository and its pull requests. */
export function pullRoutes(hub) {
  const { repository, headOf } = hub;
  const rule = (type) => hub.rules.find((each) => each.type === type);
  const lacksReviews = (pull) =>
    pull.reviews.filter(({ state }) => state === 'APPROVED').length <
    (rule('pull_request')?.parameters.required_approving_review_count ?? 0);
  const mergeable = (pull) => repository.mergedTree(repository.tip(pull.base), headOf(pull)) !== null;
  const listed = (pull) => ({
    number: pull.number,
    node_id: `PR_${pull.number}`,
    html_url: `${hub.url}/${hub.name}/pull/${pull.number}`,
    state: pull.state,
    title: pull.title,
    body: pull.body,
    draft: pull.draft,
    merged_at: pull.merged ? AT : null,
    head: { ref: pull.head, sha: headOf(pull) },
    base: { ref: pull.base },
  });
  const whole = (pull) => {
    const isKnown = pull.state === 'open' && hub.mergeabilityLag-- <= 0;
    const state = isKnown && (mergeable(pull) ? (lacksReviews(pull) ? 'blocked' : 'clean') : 'dirty');
    const mergeability = { mergeable: state ? state !== 'dirty' : null, mergeable_state: state || 'unknown' };
    return { ...listed(pull), merged: pull.merged, ...mergeability };
  };
  const onPull = (handle) => (request) => {
    const pull = hub.pulls.find(({ number }) => number === Number(request.pull_number));
    return pull ? handle(pull, request) : notFound();
  };
  const queueReply = (status, result, details) => ({ status, body: { status: result, details } });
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
    'pulls/list-reviews': onPull(({ reviews }, request) => {
      const shown = reviews.map(({ id, by, state, body }) => ({ id, user: { login: by }, state, body }));
      return paged(hub, request, shown);
    }),
    'pulls/list-comments-for-review': onPull(({ reviews }, request) =>
      paged(hub, request, reviews.find(({ id }) => id === Number(request.review_id)).comments),
    ),
    'pulls/merge': onPull((pull, { body }) => {
      if (pull.state !== 'open' || pull.draft || !mergeable(pull)) return refuse(405, 'Pull Request is not mergeable');
      if (body.sha && body.sha !== headOf(pull)) return refuse(409, 'Head branch was modified.');
      if (rule('merge_queue')) return refuse(405, 'Changes must be made through the merge queue.');
      if (!hub.settings[ALLOWED_BY[body.merge_method ?? 'merge']]) return refuse(405, 'That method is not allowed.');
      if (lacksReviews(pull) && hub.access[hub.login] !== 'admin') return refuse(405, 'A review is required.');
      return { body: { merged: true, sha: hub.merge(pull, body) } };
    }),
    'pulls/merge-async': onPull((pull, { body }) => {
      if (pull.merged) return queueReply(200, 'merged', { message: 'Merged.', sha: repository.tip(pull.base) });
      if (pull.queued) return queueReply(200, 'enqueued', { message: 'In the queue.' });
      if (pull.state !== 'open' || pull.draft) return queueReply(400, 'failed', { message: 'Not ready.' });
      pull.queued = body.sha === headOf(pull) && !lacksReviews(pull);
      const asked = { merge_method: 'default', merge_action: 'default', expected_head_sha: body.sha };
      return queueReply(202, 'pending', { message: 'Accepted.', uuid: `uuid-${hub.nextId()}`, ...asked });
    }),
    'pulls/get-merge-async-result': onPull(({ queued, merged }) =>
      queued || merged
        ? queueReply(200, 'enqueued', { message: 'In the queue.' })
        : queueReply(200, 'failed', { message: 'A review is required.' }),
    ),
  };
}
