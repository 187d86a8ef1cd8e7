import { paged } from '../../../../support/forge-server.js';

const DRAFT = /^(\[draft\]|\(draft\)|draft:)/i;
const CLOSING =
  /\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?):? +(?:issues? +)?#(\d+)/gi;

export function requestRoutes(hub) {
  const { repository } = hub;
  hub.headOf = (request) => {
    if (request.state === 'opened') request.sha = repository.tip(request.source_branch) ?? request.sha;
    return request.sha;
  };
  const treeOf = (request) => repository.mergedTree(repository.tip(request.target_branch), hub.headOf(request));
  // A push takes approvals away.
  const approvalsOf = (request) => request.approvals.filter(({ sha }) => sha === hub.headOf(request));
  const statusOf = (request) => {
    const isBehind = () => repository.git('merge-base', 'main', request.sha) !== repository.tip('main');
    const reasons = {
      not_open: () => request.state !== 'opened',
      checking: () => hub.lag-- > 0,
      draft_status: () => DRAFT.test(request.title),
      conflict: () => !treeOf(request),
      need_rebase: () => hub.rules.isLinear && isBehind(),
      ci_must_pass: () => hub.rules.check && hub.pipelineOf(request.sha)?.status !== 'success',
      requested_changes: () => Object.values(request.reviewers).includes('requested_changes'),
      not_approved: () => hub.rules.review && approvalsOf(request).length === 0,
    };
    return Object.keys(reasons).find((reason) => reasons[reason]()) ?? 'mergeable';
  };
  const listed = (request) => {
    const { notes, approvals, reviewers, ...fields } = request;
    return {
      ...{ source_project_id: 7, target_project_id: 7, ...fields, sha: hub.headOf(request) },
      web_url: hub.pageOf('merge_requests', request),
      draft: DRAFT.test(request.title),
      has_conflicts: request.state === 'opened' && !treeOf(request),
    };
  };
  const whole = (request) => ({
    body: {
      ...listed(request),
      detailed_merge_status: statusOf(request),
      head_pipeline: hub.pipelineOf(request.sha, request),
    },
  });
  const onRequest = (handle) => (asked, iid) => {
    const request = hub.mergeRequests[iid - 1];
    return request ? handle(request, asked) : hub.refuse(404, '404 Not found');
  };
  const list = (asked) => {
    const { page, per_page, ...filter } = asked.query;
    const fits = (request) =>
      Object.entries(filter).every(([name, value]) => value === 'all' || request[name] === value);
    return paged(hub, asked, hub.mergeRequests.filter(fits).map(listed).reverse());
  };
  hub.openRequest = (fields) => {
    const iid = hub.mergeRequests.length + 1;
    hub.mergeRequests.push({ iid, state: 'opened', labels: [], notes: [], approvals: [], reviewers: {}, ...fields });
    return hub.mergeRequests.at(-1);
  };
  const create = ({ query }) => {
    if (!repository.tip(query.source_branch)) return hub.refuse(400, { source_branch: ['does not exist'] });
    if (
      hub.mergeRequests.some(({ state, source_branch }) => state === 'opened' && source_branch === query.source_branch)
    )
      return hub.refuse(409, ['Another open merge request already exists for this source branch']);
    // It has no commit until it has been prepared.
    return {
      body: { ...listed(hub.openRequest({ ...query, description: hub.posted(query.description) })), sha: null },
    };
  };
  const update = (request, { query }) =>
    whole(Object.assign(request, query, { description: hub.posted(query.description) }));
  const merge = (request, { query }) => {
    if (hub.levels.runner < hub.mergeLevel) return hub.refuse(401, '401 Unauthorized');
    if (query.sha !== hub.headOf(request)) return hub.refuse(409, 'SHA does not match HEAD of source branch');
    if (statusOf(request) !== 'mergeable') return hub.refuse(405, '405 Method Not Allowed');
    const message = query.squash_commit_message ?? request.title;
    repository.land(request.target_branch, treeOf(request), message, [repository.tip(request.target_branch)]);
    request.state = 'merged';
    const named = [...`${message}\n${request.description}`.matchAll(CLOSING)].map(([, iid]) => Number(iid));
    for (const issue of hub.issues) if (named.includes(issue.iid)) issue.state = 'closed';
    return whole(request);
  };
  const reviewers = (request) => ({
    body: Object.entries(request.reviewers).map(([username, state]) => ({ user: { username }, state })),
  });
  const approvals = (request) => ({
    body: { approved_by: approvalsOf(request).map(({ by }) => ({ user: { username: by } })) },
  });
  const discussions = ({ notes }, asked) =>
    paged(
      hub,
      asked,
      notes.map((note) => ({ notes: [note] })),
    );
  return {
    'GET merge_requests': ['state source_branch target_branch page per_page', list],
    'POST merge_requests': ['source_branch target_branch title description', create],
    'GET merge_requests/*': ['', onRequest(whole)],
    'PUT merge_requests/*': ['target_branch title description', onRequest(update)],
    'PUT merge_requests/*/merge': [
      'sha squash squash_commit_message merge_commit_message should_remove_source_branch',
      onRequest(merge),
    ],
    'GET merge_requests/*/reviewers': ['', onRequest(reviewers)],
    'GET merge_requests/*/approvals': ['', onRequest(approvals)],
    'GET merge_requests/*/discussions': ['page per_page', onRequest(discussions)],
  };
}
