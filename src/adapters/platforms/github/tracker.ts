import * as z from 'zod';
import { describeOutcome } from '../../../domain/delivery/change-text.js';
import { issueFrom } from '../../../domain/issue/hosted.js';
import { canonicalId, type Issue } from '../../../domain/issue/issue.js';
import type { RunSummary } from '../../../domain/run/result.js';
import { UserError } from '../../../domain/text/problems.js';
import { exclusive } from '../../../system/exclusive.js';
import type { Tracker } from '../common/tracker.js';
import type { Api } from './api.js';
import { githubBacklog } from './backlog.js';
import { trustedText } from './edits.js';
import { blockersOf, idOfLink, isAbandoned, issueSchema, stateOf } from './issues.js';
import { authorSchema, byWriters, ownLogin } from './people.js';

export const LONGEST_TEXT = 65_536;
const MARKER = '<!-- autoresearch:outcome -->';

const commentSchema = z.object({ id: z.number(), body: z.string().default(''), user: authorSchema });

async function getIssue(api: Api, written: string) {
  const id = canonicalId(written);
  const issue = await api.call(`read issue ${id}`, 'GET /issues/{id}', { id }, issueSchema);
  if (issue.pull_request) {
    throw new UserError({ cause: `${issue.html_url} is a pull request.`, fix: 'Give the number of an issue.' });
  }
  if (String(issue.number) !== id) {
    throw new UserError({ cause: `Issue ${id} has moved to ${issue.html_url}.`, fix: 'Work on it in that project.' });
  }
  return issue;
}

function commentsOn(api: Api, id: string) {
  return api.list(`read the comments on issue ${id}`, 'GET /issues/{id}/comments', { id }, commentSchema);
}

async function withComments(api: Api, issue: z.infer<typeof issueSchema>): Promise<Issue> {
  const id = String(issue.number);
  const [all, dependencies] = await Promise.all([commentsOn(api, id), blockersOf(api, issue)]);
  const byPeople = all.filter(({ body }) => !body.startsWith(MARKER));
  const comments = (await byWriters(api, byPeople)).map(({ user, body }) => ({ author: user?.login ?? '', body }));
  const [{ title, labels, state, html_url: url }, body] = [issue, issue.body ?? ''];
  return {
    ...issueFrom({ id, title, body, labels, state, url, dependencies, comments }, (link) => idOfLink(api, link)),
    ...(isAbandoned(issue) && { abandoned: true }),
    ...(issue.state_reason === 'reopened' && { reopened: true }),
  };
}

async function ensureComment(api: Api, summary: RunSummary): Promise<void> {
  const id = canonicalId(summary.issue);
  const what = `comment on issue ${id}`;
  const body = `${MARKER}\n${describeOutcome(summary, LONGEST_TEXT - MARKER.length - 1)}`;
  const marked = (await commentsOn(api, id)).filter((comment) => comment.body.startsWith(MARKER));
  // Anyone can type the marker, and write access would let us overwrite their comment.
  const login = marked.length > 0 ? await ownLogin(api) : null;
  const own = marked.find(({ user }) => user?.login === login);
  if (!own) await api.call(what, 'POST /issues/{id}/comments', { id, body }, z.unknown());
  else if (own.body !== body) await api.call(what, 'PATCH /issues/comments/{id}', { id: own.id, body }, z.unknown());
}

export function githubTracker(api: Api): Tracker {
  const isOpen = async (id: string) => (await getIssue(api, id)).state === 'open';
  return {
    ...githubBacklog(api),
    isOpen,
    stateOf: (id) => stateOf(api, id),

    read: async (id) => withComments(api, await getIssue(api, id)),

    async reread(known) {
      const now = await getIssue(api, known.id);
      const { title, body } = await trustedText(api, now, known);
      // A run that has read the issue under an earlier release has no description to fall back on.
      if (body === null) return { issue: known, hasIgnoredEdit: false };
      const hasIgnoredEdit = title !== now.title || body !== (now.body ?? '');
      return { issue: await withComments(api, { ...now, title, body }), hasIgnoredEdit };
    },

    // An attempt that was given up on may still be under way, and two that overlap would both find no comment.
    report: (summary) => exclusive(`${api.place.repository}#${summary.issue}`, () => ensureComment(api, summary)),

    async close(written) {
      const id = canonicalId(written);
      const closed = { id, state: 'closed', state_reason: 'completed' };
      if (await isOpen(id)) await api.call(`close issue ${id}`, 'PATCH /issues/{id}', closed, z.unknown());
    },
  };
}
