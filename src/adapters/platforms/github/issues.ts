import * as z from 'zod';
import { UserError } from '../../../domain/text/problems.js';
import type { Comment, Filed, IssueHost } from '../common/issue-host.js';
import { nullOn } from '../common/refusal.js';
import { HAS_OPEN_PARTS } from '../common/tracker.js';
import type { Api } from './api.js';
import { historyOf } from './history.js';
import { authorSchema, canWrite, ownLogin } from './people.js';
import { LONGEST_TEXT, labelsSchema, openChanges } from './pulls.js';

const issueSchema = z.object({
  number: z.number(),
  title: z.string(),
  body: z.string().nullish(),
  user: authorSchema,
  state: z.enum(['open', 'closed']),
  state_reason: z.string().nullish(),
  html_url: z.string(),
  repository_url: z.string().optional(),
  labels: labelsSchema,
  updated_at: z.string(),
  comments: z.number(),
  pull_request: z.object({ merged_at: z.string().nullish() }).nullish(),
  issue_dependencies_summary: z.object({ total_blocked_by: z.number() }).nullish(),
  sub_issues_summary: z.object({ total: z.number(), completed: z.number() }).nullish(),
});
const commentSchema = z.object({ id: z.number(), body: z.string().default(''), user: authorSchema });
type Answered = z.infer<typeof issueSchema>;

function isAbandoned({ state, state_reason, pull_request }: Answered): boolean {
  return (
    state === 'closed' &&
    (pull_request ? !pull_request.merged_at : ['not_planned', 'duplicate'].includes(state_reason ?? ''))
  );
}

function filedOf(issue: Answered): Filed {
  const { number, title, body, labels, state, html_url: url, user: author, sub_issues_summary: parts } = issue;
  return {
    ...{ id: String(number), title, body: body ?? '', labels, state, url, author },
    updated: [issue.updated_at, issue.comments, issue.issue_dependencies_summary?.total_blocked_by].join(),
    abandoned: isAbandoned(issue),
    reopened: issue.state_reason === 'reopened',
    // A server that gives no count has no such links.
    mayBeBlocked: Boolean(issue.issue_dependencies_summary?.total_blocked_by),
    busy: parts && parts.completed < parts.total ? HAS_OPEN_PARTS : undefined,
  };
}

const issuesAmong = (found: Answered[]) => found.filter(({ pull_request }) => !pull_request).map(filedOf);

async function getIssue(api: Api, id: string): Promise<Filed> {
  const issue = await api.call(`read issue ${id}`, 'GET /issues/{id}', { id }, issueSchema);
  if (issue.pull_request) {
    throw new UserError({ cause: `${issue.html_url} is a pull request.`, fix: 'Give the number of an issue.' });
  }
  if (String(issue.number) !== id) {
    throw new UserError({ cause: `Issue ${id} has moved to ${issue.html_url}.`, fix: 'Work on it in that project.' });
  }
  return filedOf(issue);
}

/** Older Enterprise servers have no such links. */
async function blockersOf(api: Api, id: string): Promise<string[]> {
  const [what, route] = [`read what blocks issue ${id}`, 'GET /issues/{id}/dependencies/blocked_by'] as const;
  const blockers = (await api.list(what, route, { id }, issueSchema).catch(nullOn(404))) ?? [];
  if (blockers.length === 0) return [];
  // After a transfer, the repository has another name than the remote says.
  const { repository_url: own } = await api.call(what, 'GET /issues/{id}', { id }, issueSchema);
  return blockers.filter((each) => each.repository_url === own).map(({ number }) => String(number));
}

/** On an issue or a pull request. */
export async function commentsOn(api: Api, id: string): Promise<Comment[]> {
  const found = await api.list(`read the comments on issue ${id}`, 'GET /issues/{id}/comments', { id }, commentSchema);
  return found.map(({ user, ...comment }) => ({ ...comment, author: user }));
}

export function githubIssues(api: Api): IssueHost {
  const anything = z.unknown();
  return {
    webUrl: api.place.webUrl,
    path: `${api.place.owner}/${api.place.repo}`,
    longestText: LONGEST_TEXT,
    login: () => ownLogin(api),
    canWrite: (login) => canWrite(api, login),
    get: (id) => getIssue(api, id),
    blockersOf: (id) => blockersOf(api, id),
    historyOf: (id) => historyOf(api, id),
    commentsOn: (id) => commentsOn(api, id),
    openChanges: () => openChanges(api),
    image: (address) => api.image(address),

    async stateOf(path, id) {
      const [owner = '', repo = ''] = path.split('/');
      const issue = await api.anyIssue(`read issue ${id}`, { owner, repo, issue_number: Number(id) }, issueSchema);
      return { state: issue.state, abandoned: isAbandoned(issue) };
    },

    async open(label) {
      // GitHub would take a name with a comma for two labels.
      const filter = label === null || label.includes(',') ? {} : { labels: label };
      return issuesAmong(
        await api.list('list the open issues', 'GET /issues', { state: 'open', ...filter }, issueSchema),
      );
    },

    filedBy: async (creator, pages) =>
      issuesAmong(
        await api.list(
          'look for issues that were created before',
          'GET /issues',
          { creator, state: 'all' },
          issueSchema,
          pages,
        ),
      ),

    async labels() {
      const labels = await api.list('list the labels', 'GET /labels', {}, z.object({ name: z.string() }));
      const { webUrl, owner, repo } = api.place;
      return { names: labels.map(({ name }) => name), create: `To create it, go to ${webUrl}/${owner}/${repo}/labels` };
    },

    comment: (id, body, replaces) =>
      replaces === undefined
        ? api.call(`comment on issue ${id}`, 'POST /issues/{id}/comments', { id, body }, anything)
        : api.call(`comment on issue ${id}`, 'PATCH /issues/comments/{id}', { id: replaces, body }, anything),

    create: async (fields) =>
      String((await api.call(`create the issue "${fields.title}"`, 'POST /issues', { ...fields }, issueSchema)).number),

    close: (id) =>
      api.call(`close issue ${id}`, 'PATCH /issues/{id}', { id, state: 'closed', state_reason: 'completed' }, anything),
  };
}
