import { paged } from '../../../../support/forge-server.js';

export function issueRoutes(hub) {
  const shown = ({ by, notes, events, blockedBy, parent, ...issue }) => ({
    project_id: hub.project.id,
    author: { username: by },
    web_url: hub.pageOf('issues', issue),
    updated_at:
      [...(notes ?? []).map((note) => note.updated_at), ...(events ?? []).map((event) => event.created_at)]
        .sort()
        .at(-1) ?? '2026-01-01T00:00:00Z',
    ...issue,
  });
  const onIssue =
    (handle) =>
    (request, iid, ...rest) => {
      const issue = hub.issues.find((each) => each.iid === Number(iid));
      return issue ? handle(issue, request, ...rest) : hub.refuse(404, '404 Not found');
    };
  const list = (request) => {
    const { state, author_username: by } = request.query;
    const found = hub.issues.filter(
      (issue) => [undefined, issue.state].includes(state) && [undefined, issue.by].includes(by),
    );
    return paged(hub, request, found.toSorted((a, b) => b.iid - a.iid).map(shown));
  };
  const create = ({ query: { title, description, labels } }) => {
    const iid = Math.max(0, ...hub.issues.map((issue) => issue.iid)) + 1;
    const fields = { title, description: hub.posted(description), labels: labels.split(',').filter(Boolean) };
    const added = { action: 'add', user: { username: 'runner' }, created_at: hub.now() };
    const events = fields.labels.map((name) => ({ id: hub.nextId(), ...added, label: { name } }));
    return { body: shown(hub.issue(iid, { ...fields, events, by: 'runner' })) };
  };
  const close = (issue, { query }) => ({
    body: shown(Object.assign(issue, { state: { close: 'closed' }[query.state_event] })),
  });
  const links = ({ blockedBy }) => ({
    body: blockedBy.map((other) => ({ link_type: 'is_blocked_by', ...shown(other) })),
  });
  const notes = (issue, request) =>
    paged(hub, request, request.query.sort === 'asc' ? issue.notes : issue.notes.toReversed());
  const edit = (issue, { query }, id) => ({
    body: Object.assign(
      issue.notes.find((note) => note.id === Number(id)),
      { body: hub.posted(query.body), updated_at: hub.now() },
    ),
  });
  const tasks = () => {
    const open = hub.issues.filter(({ parent, state }) => parent && state === 'opened');
    const nodes = open.map(({ parent }) => ({ widgets: [{}, { parent: { iid: String(parent) } }] }));
    return { status: 200, body: { data: { project: { workItems: { pageInfo: { hasNextPage: false }, nodes } } } } };
  };
  const labels = (request) => {
    const names = new Set([...hub.groupLabels, ...hub.issues.flatMap((issue) => issue.labels)]);
    return paged(
      hub,
      request,
      [...names].map((name) => ({ name })),
    );
  };
  return {
    'GET labels': ['page per_page', labels],
    'GET issues': ['state author_username page per_page', list],
    'POST issues': ['title description labels', create],
    'GET issues/*': ['', onIssue((issue) => ({ body: shown(issue) }))],
    'PUT issues/*': ['state_event', onIssue(close)],
    'GET issues/*/links': ['', onIssue(links)],
    'GET issues/*/resource_label_events': [
      'page per_page',
      onIssue(({ events }, request) => paged(hub, request, events)),
    ],
    'GET issues/*/notes': ['sort page per_page', onIssue(notes)],
    'POST issues/*/notes': [
      'body',
      onIssue((issue, { query }) => ({ body: hub.note(issue, 'runner', hub.posted(query.body)) })),
    ],
    'PUT issues/*/notes/*': ['body', onIssue(edit)],
    'POST /graphql': ['query variables', tasks],
  };
}
