import * as z from 'zod';
import { UserError } from '../../../domain/text/problems.js';
import { type Deed, type Filed, type IssueHost, isDeclinedBy, timeSchema } from '../common/issue-host.js';
import { nullOn } from '../common/refusal.js';
import type { Rest } from '../common/rest.js';
import { HAS_OPEN_PARTS } from '../common/tracker.js';
import { authorSchema, canWrite, getProject, noteSchema, ownLogin } from './project.js';
import { openChanges } from './requests.js';
import { LONGEST_TEXT, withoutQuickActions } from './server.js';
import { parentsOfOpenTasks } from './tasks.js';

const issueSchema = z.object({
  iid: z.number(),
  title: z.string(),
  description: z.string().nullish(),
  author: authorSchema,
  state: z.string(),
  web_url: z.string(),
  labels: z.array(z.string()),
  updated_at: z.string(),
  user_notes_count: z.number().nullish(),
  confidential: z.boolean().nullish(),
  imported: z.boolean().nullish(),
  issue_type: z.string().nullish(),
  moved_to_id: z.number().nullish(),
  _links: z.object({ closed_as_duplicate_of: z.string().nullish() }).nullish(),
});
const datedNoteSchema = noteSchema.extend({ updated_at: timeSchema });
const eventSchema = z.object({
  id: z.number(),
  action: z.string(),
  user: authorSchema,
  created_at: timeSchema,
  label: z.object({ name: z.string() }).nullish(),
});
const linkSchema = z.object({ iid: z.number(), project_id: z.number(), link_type: z.string() });
type Answered = z.infer<typeof issueSchema>;

const CONFIDENTIAL = 'it is confidential, and its merge request would not be';
const UPLOAD = /^(?:https?:\/\/[^?#]+?)?\/?(uploads\/[\da-f]{32}\/[^/?#]+)$/;

function filedOf(issue: Answered): Filed {
  const { iid, title, description, labels, web_url: url } = issue;
  const state = issue.state === 'closed' ? 'closed' : 'open';
  const isElsewhere = Boolean(issue.moved_to_id || issue._links?.closed_as_duplicate_of);
  return {
    ...{ id: String(iid), title, body: description ?? '', labels, state, url, mayBeBlocked: true },
    updated: `${issue.updated_at},${issue.user_notes_count}`,
    // What was imported from another forge may bear the importer's name.
    author: issue.imported ? null : issue.author,
    abandoned: state === 'closed' && (isElsewhere || isDeclinedBy(labels)),
  };
}

const isSecret = async (api: Rest, { confidential }: Answered) =>
  confidential === true && (await getProject(api)).visibility !== 'private';

function notesOn(api: Rest, id: string) {
  return api.list(`read the comments on issue ${id}`, `GET issues/${id}/notes`, { sort: 'asc' }, datedNoteSchema);
}

/**
 * An edit leaves a note by the system. One that soon follows it only updates that note. An edit that also ticks a box
 * leaves only the note about the box.
 */
async function historyOf(api: Rest, id: string): Promise<Deed[]> {
  const route = `GET issues/${id}/resource_label_events` as const;
  const [events, notes] = await Promise.all([
    api.list(`read who labelled issue ${id}`, route, {}, eventSchema),
    notesOn(api, id),
  ]);
  const labelled = events.flatMap(({ id, action, label, user: by, created_at: at }): Deed[] =>
    action === 'add' && label ? [{ kind: 'label', id, label: label.name, by, at }] : [],
  );
  const edited = notes.flatMap(({ system, body, author: by, updated_at: at }): Deed[] => {
    const [, field] =
      (system && /^(?:<\w+>)?(?:changed|marked) (title|the description|the task|the checklist item)/.exec(body)) || [];
    return field ? [{ kind: field === 'title' ? 'title' : 'body', by, at }] : [];
  });
  return [...labelled, ...edited];
}

async function openIssues(api: Rest): Promise<Filed[]> {
  // GitLab's own filter by label goes by case.
  const found = await api.list('list the open issues', 'GET issues', { state: 'opened' }, issueSchema);
  const parents = found.some(({ issue_type }) => issue_type === 'task') ? await parentsOfOpenTasks(api) : [];
  const listed = [];
  for (const issue of found) {
    const filed = filedOf(issue);
    const busy = parents.includes(filed.id) ? HAS_OPEN_PARTS : undefined;
    listed.push({ ...filed, busy: (await isSecret(api, issue)) ? CONFIDENTIAL : busy });
  }
  return listed;
}

export function gitlabIssues(api: Rest): IssueHost {
  const anything = z.unknown();
  return {
    webUrl: api.place.webUrl,
    path: api.place.path,
    longestText: LONGEST_TEXT,
    login: () => ownLogin(api),
    canWrite: (login) => canWrite(api, login),
    historyOf: (id) => historyOf(api, id),
    open: () => openIssues(api),
    openChanges: () => openChanges(api),

    // The list has those of the project's groups too.
    async labels() {
      const labels = await api.list('list the labels', 'GET labels', {}, z.object({ name: z.string() }));
      const { webUrl, path } = api.place;
      return { names: labels.map(({ name }) => name), create: `To create it, go to ${webUrl}/${path}/-/labels` };
    },

    async get(id) {
      const issue = await api.call(`read issue ${id}`, `GET issues/${id}`, {}, issueSchema);
      if (!(await isSecret(api, issue))) return filedOf(issue);
      const fix = 'Work on it as a local issue, or in a private fork.';
      throw new UserError({ cause: `Issue ${id} cannot be taken: ${CONFIDENTIAL}.`, fix });
    },

    stateOf: async (path, id) =>
      filedOf(
        await api.call(`read issue ${id}`, `GET /projects/${encodeURIComponent(path)}/issues/${id}`, {}, issueSchema),
      ),

    async filedBy(author_username, pages) {
      const what = 'look for issues that were created before';
      return (await api.list(what, 'GET issues', { author_username }, issueSchema, pages)).map(filedOf);
    },

    async blockersOf(id) {
      const links = await api.call(`read what blocks issue ${id}`, `GET issues/${id}/links`, {}, z.array(linkSchema));
      const blockers = links.filter(({ link_type }) => link_type === 'is_blocked_by');
      const own = blockers.length > 0 && (await getProject(api)).id;
      return blockers.filter(({ project_id }) => project_id === own).map(({ iid }) => String(iid));
    },

    // An internal note would be quoted in a merge request that more people can read.
    commentsOn: async (id) => (await notesOn(api, id)).filter(({ system, internal }) => !system && !internal),

    comment: (id, body, replaces) =>
      api.call(
        `comment on issue ${id}`,
        replaces === undefined ? `POST issues/${id}/notes` : `PUT issues/${id}/notes/${replaces}`,
        { body: withoutQuickActions(body) },
        anything,
      ),

    async create({ title, body, labels }) {
      const fields = { title, description: withoutQuickActions(body), labels: labels.join(',') };
      return String((await api.call(`create the issue "${title}"`, 'POST issues', fields, issueSchema)).iid);
    },

    close: (id) => api.call(`close issue ${id}`, `PUT issues/${id}`, { state_event: 'close' }, anything),

    // The page's own address for an upload takes no token.
    async image(address) {
      const [, upload] = UPLOAD.exec(address) ?? [];
      return upload ? api.download('fetch an image', `GET ${upload}`, 'head').catch(nullOn(403, 404)) : null;
    },
  };
}
