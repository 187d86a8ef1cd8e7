import { AT, notFound, paged, refuse, tooLong } from './replies.js';

export const labelling = (name, login, event = 'labeled', created_at = AT) => ({
  id: Date.parse(created_at) / 1000,
  event,
  created_at,
  actor: { login },
  label: { name, color: 'ffffff' },
});
const authorOf = ({ by = 'maintainer' }) => by;

/** Handlers by operation id, for people and issues. An issue's `labelledBy` names who added each label, if not `by`. */
export function issueRoutes(hub) {
  const shown = ({ number, title, body, state, labels = [], head, repository = hub.name, ...more }) => ({
    number,
    user: authorOf(more) && { login: authorOf(more) },
    issue_dependencies_summary: { total_blocked_by: more.blockedBy?.length ?? 0 },
    sub_issues_summary: { total: 0, completed: 0, ...more.parts },
    title,
    body,
    state,
    comments: hub.commentsOn(number).length,
    updated_at: [AT, more.labelledAt, more.editedAt, more.renamedAt, ...hub.commentsOn(number).map(({ at }) => at)]
      .filter(Boolean)
      .sort()
      .at(-1),
    state_reason: more.state_reason ?? null,
    labels: labels.map((name) => ({ name })),
    html_url: `${hub.url}/${repository}/${head ? 'pull' : 'issues'}/${number}`,
    repository_url: `${hub.apiUrl}/repos/${repository}`,
    ...(head ? { pull_request: {} } : {}),
  });
  const comment = ({ id, body, by }) => ({ id, body, user: by && { login: by }, author_association: 'MEMBER' });
  const all = () => [...hub.issues, ...hub.pulls];
  const onIssue = (handle) => (request) => {
    const issue = all().find(({ number }) => number === Number(request.issue_number));
    return issue ? handle(issue, request) : notFound();
  };
  return {
    'users/get-authenticated': () =>
      hub.login.endsWith('[bot]')
        ? refuse(403, 'Resource not accessible by integration')
        : { body: { login: hub.login } },
    'repos/get-collaborator-permission-level': ({ username }) =>
      username in hub.access ? { body: { permission: hub.access[username] } } : notFound(),
    'issues/list-for-repo': (request) => {
      const { state = 'open', labels, creator } = request.query;
      const wanted = (issue) =>
        ['all', issue.state].includes(state) &&
        [undefined, authorOf(issue)].includes(creator) &&
        (labels?.toLowerCase().split(',') ?? []).every((name) =>
          issue.labels?.some((own) => own.toLowerCase() === name),
        );
      const newestFirst = all().sort((a, b) => b.number - a.number);
      return paged(hub, request, newestFirst.filter(wanted).map(shown));
    },
    'issues/list-labels-for-repo': (request) => {
      const names = new Set([...hub.labels, ...all().flatMap(({ labels = [] }) => labels)]);
      return paged(
        hub,
        request,
        [...names].map((name) => ({ name })),
      );
    },
    'issues/create': ({ body }) => {
      const number = Math.max(0, ...all().map((issue) => issue.number)) + 1;
      return tooLong(body.body) || { status: 201, body: shown(hub.issue(number, { ...body, by: hub.login })) };
    },
    'issues/list-events': onIssue((issue, request) => {
      const events = (issue.labelsOnRecord ?? issue.labels ?? []).map((name) =>
        labelling(name, issue.labelledBy?.[name] ?? authorOf(issue), 'labeled', issue.labelledAt),
      );
      const renamed = { event: 'renamed', actor: { login: issue.renamedBy }, created_at: issue.renamedAt ?? hub.now() };
      return paged(hub, request, [...(issue.earlierEvents ?? []), ...events, ...(issue.renamedBy ? [renamed] : [])]);
    }),
    'issues/get': onIssue((issue) => ({ body: shown(issue) })),
    'issues/update': onIssue((issue, { body }) => ({ body: shown(Object.assign(issue, body)) })),
    'issues/list-dependencies-blocked-by': onIssue((issue, request) =>
      paged(hub, request, issue.blockedBy?.map(shown) ?? []),
    ),
    'issues/list-comments': onIssue(({ number }, request) => paged(hub, request, hub.commentsOn(number).map(comment))),
    'issues/create-comment': onIssue(
      ({ number }, { body }) =>
        tooLong(body.body) || { status: 201, body: comment(hub.comment(number, hub.login, body.body)) },
    ),
    'issues/update-comment': ({ comment_id, body }) => {
      const found = hub.comments.find(({ id }) => id === Number(comment_id));
      return tooLong(body.body) || { body: comment(Object.assign(found, body, { at: hub.now() })) };
    },
  };
}
