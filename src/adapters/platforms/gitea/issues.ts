import * as z from 'zod';
import { UserError } from '../../../domain/text/problems.js';
import { type Comment, type Deed, type Filed, type IssueHost, isDeclinedBy, timeSchema } from '../common/issue-host.js';
import { nullOn } from '../common/refusal.js';
import type { Rest, Route } from '../common/rest.js';
import { lastEditOf } from './edits.js';
import { openChanges } from './pulls.js';
import { authorSchema, canWrite, getRepository, labelsSchema, ownLogin, teamsOf } from './repository.js';
import { LONGEST_TEXT } from './server.js';

const issueSchema = z.object({
  number: z.number(),
  title: z.string(),
  body: z.string(),
  user: authorSchema,
  original_author: z.string().nullish(),
  state: z.enum(['open', 'closed']),
  html_url: z.string(),
  labels: labelsSchema,
  updated_at: timeSchema,
  comments: z.number(),
  repository: z.object({ id: z.number() }).nullish(),
  pull_request: z.object({ merged: z.boolean() }).nullish(),
});
const commentSchema = z.object({
  id: z.number(),
  body: z.string(),
  user: authorSchema,
  original_author: z.string().nullish(),
});
const labelSchema = z.object({ id: z.number(), name: z.string() });
const eventSchema = z.object({
  id: z.number(),
  type: z.string(),
  user: authorSchema,
  body: z.string(),
  created_at: timeSchema,
  label: labelSchema.nullish(),
});
type Answered = z.infer<typeof issueSchema>;

/** What was imported from another forge bears the importer's name. */
const authorOf = ({ user, original_author }: Pick<Answered, 'user' | 'original_author'>) =>
  original_author ? null : user;

function filedOf(issue: Answered): Filed {
  const { number, title, body, labels, state, html_url: url, pull_request: pull } = issue;
  const abandoned = state === 'closed' && (pull ? !pull.merged : isDeclinedBy(labels));
  return {
    id: String(number),
    title,
    body,
    labels,
    state,
    url,
    author: authorOf(issue),
    updated: `${issue.updated_at},${issue.comments}`,
    abandoned,
    mayBeBlocked: true,
  };
}

const getIssue = (api: Rest, id: string) => api.call(`read issue ${id}`, `GET issues/${id}`, {}, issueSchema);

/** Where Gitea tells of no edit to a description, any update that is not a label's may be one. */
async function historyOf(api: Rest, id: string): Promise<Deed[]> {
  const events = await api.list(`read the history of issue ${id}`, `GET issues/${id}/timeline`, {}, eventSchema);
  const deeds = events.flatMap(({ id, type, user: by, body, created_at: at, label }): Deed[] => {
    // The body of a label's event is empty where it was taken off.
    if (type === 'label' && body && label) return [{ kind: 'label', id, label: label.name, by, at }];
    return type === 'change_title' ? [{ kind: 'title', by, at }] : [];
  });
  // Times are whole seconds. Putting a label on is an update too, and must not count as later than itself.
  const at = (await lastEditOf(api, id)) ?? (await getIssue(api, id)).updated_at - 1;
  return [...deeds, { kind: 'body', by: null, at }];
}

const labelsAt = (api: Rest, route: Route) => api.list('list the labels', route, {}, labelSchema);

/** Gitea's own filter goes by case, and gives every issue for a label that it does not know. */
async function openIssues(api: Rest): Promise<Filed[]> {
  return (await api.list('list the open issues', 'GET issues', { state: 'open', type: 'issues' }, issueSchema)).map(
    filedOf,
  );
}

/** A token with no right to read an organisation sees its labels only on issues. */
async function labelsOf(api: Rest) {
  const { webUrl, path } = api.place;
  const own = (await labelsAt(api, 'GET labels')).map(({ name }) => name);
  const create = `To create it, go to ${webUrl}/${path}/labels`;
  const isPersons = (await teamsOf(api)) === null;
  const shared = isPersons ? [] : await labelsAt(api, `GET /orgs/${path.split('/')[0]}/labels`).catch(nullOn(403, 404));
  if (shared) return { names: [...own, ...shared.map(({ name }) => name)], create };
  const unseen = "If it is the organisation's, put it on an open issue, or give the token the scope read:organization.";
  return { names: [...own, ...(await openIssues(api)).flatMap(({ labels }) => labels)], create: `${unseen} ${create}` };
}

/** On an issue or a pull request. */
export async function commentsOn(api: Rest, id: string): Promise<Comment[]> {
  const what = `read the comments on issue ${id}`;
  const found = await api.call(what, `GET issues/${id}/comments`, {}, z.array(commentSchema));
  return found.map((comment) => ({ id: comment.id, body: comment.body, author: authorOf(comment) }));
}

/** A new issue takes labels only by id. */
async function labelIds(api: Rest, names: string[]): Promise<number[]> {
  const known = names.length > 0 ? await labelsAt(api, 'GET labels') : [];
  const ids = [];
  for (const name of names) {
    const label =
      known.find((each) => each.name.toLowerCase() === name.toLowerCase()) ??
      (await api.call(`create the label ${name}`, 'POST labels', { name, color: '#ededed' }, labelSchema));
    ids.push(label.id);
  }
  return ids;
}

export function giteaIssues(api: Rest): Omit<IssueHost, 'image'> {
  const anything = z.unknown();
  return {
    webUrl: api.place.webUrl,
    path: api.place.path,
    longestText: LONGEST_TEXT,
    hidesEdits: true,
    login: () => ownLogin(api),
    canWrite: (login) => canWrite(api, login),
    historyOf: (id) => historyOf(api, id),
    open: () => openIssues(api),
    labels: () => labelsOf(api),
    commentsOn: (id) => commentsOn(api, id),
    openChanges: () => openChanges(api),

    async get(id) {
      const issue = await getIssue(api, id);
      if (!issue.pull_request) return filedOf(issue);
      throw new UserError({ cause: `${issue.html_url} is a pull request.`, fix: 'Give the number of an issue.' });
    },

    stateOf: async (path, id) =>
      filedOf(await api.call(`read issue ${id}`, `GET /repos/${path}/issues/${id}`, {}, issueSchema)),

    async filedBy(created_by, pages) {
      const what = 'look for issues that were created before';
      const query = { created_by, state: 'all', type: 'issues' };
      return (await api.list(what, 'GET issues', query, issueSchema, pages)).map(filedOf);
    },

    async blockersOf(id) {
      const what = `read what blocks issue ${id}`;
      // A repository can turn them off.
      const blockers =
        (await api.list(what, `GET issues/${id}/dependencies`, {}, issueSchema).catch(nullOn(404))) ?? [];
      const own = blockers.length > 0 && (await getRepository(api)).id;
      return blockers.filter(({ repository }) => repository?.id === own).map(({ number }) => String(number));
    },

    comment: (id, body, replaces) =>
      api.call(
        `comment on issue ${id}`,
        replaces === undefined ? `POST issues/${id}/comments` : `PATCH issues/comments/${replaces}`,
        { body },
        anything,
      ),

    async create({ title, body, labels }) {
      const fields = { title, body, labels: await labelIds(api, labels) };
      return String((await api.call(`create the issue "${title}"`, 'POST issues', fields, issueSchema)).number);
    },

    close: (id) => api.call(`close issue ${id}`, `PATCH issues/${id}`, { state: 'closed' }, anything),
  };
}
