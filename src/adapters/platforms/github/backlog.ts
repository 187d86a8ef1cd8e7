import * as z from 'zod';
import { keyIn, markerOf } from '../../../domain/issue/draft.js';
import { issueFrom } from '../../../domain/issue/hosted.js';
import { hasLabel, type ListedIssue, type Tracker } from '../common/tracker.js';
import { type Api, PAGE_SIZE } from './api.js';
import { blockersOf, idOfLink, issueSchema } from './issues.js';
import { authorSchema, canWrite, ownLogin } from './people.js';

const listedSchema = issueSchema.extend({
  user: authorSchema,
  issue_dependencies_summary: z.object({ total_blocked_by: z.number() }).nullish(),
});
type Listed = z.infer<typeof listedSchema>;

const eventSchema = z.object({
  event: z.string(),
  actor: authorSchema,
  label: z.object({ name: z.string().nullable() }).nullish(),
});

/** Who put each label on, the last time. For a template's label that is the issue's author. */
async function labellersOf(api: Api, id: number, labels: string[]): Promise<string[]> {
  if (labels.length === 0) return [];
  const events = await api.list(`read who labelled issue ${id}`, 'GET /issues/{id}/events', { id }, eventSchema);
  const last = (name: string) =>
    events.findLast(({ event, label }) => event === 'labeled' && hasLabel([label?.name ?? ''], name));
  return labels.flatMap((name) => last(name)?.actor?.login ?? []);
}

async function list(api: Api, label: string | null): Promise<ListedIssue[]> {
  const access = new Map<string, Promise<boolean>>();
  const isWriter = (login: string) => {
    const known = access.get(login) ?? canWrite(api, login);
    access.set(login, known);
    return known;
  };
  const wanted = ({ labels }: Listed) => labels.filter((name) => hasLabel([name], label));
  const isTrusted = async (issue: Listed) => {
    if (issue.user && (await isWriter(issue.user.login))) return true;
    const labellers = await labellersOf(api, issue.number, wanted(issue));
    return (await Promise.all(labellers.map(isWriter))).includes(true);
  };
  const describe = async (issue: Listed) => {
    const { number, title, labels, state, html_url: url } = issue;
    const trusted = await isTrusted(issue);
    // Anyone can file an issue, and some Markdown takes minutes to parse.
    const body = trusted ? (issue.body ?? '') : '';
    // A server that gives no count has no such links.
    const dependencies = issue.issue_dependencies_summary?.total_blocked_by ? await blockersOf(api, issue) : [];
    const hosted = { id: String(number), title, body, labels, state, url, dependencies, comments: [] };
    return { issue: issueFrom(hosted, (link) => idOfLink(api, link)), trusted };
  };

  // GitHub would take a name with a comma for two labels.
  const filter = label === null || label.includes(',') ? {} : { labels: label };
  const found = await api.list('list the open issues', 'GET /issues', { state: 'open', ...filter }, listedSchema);
  // An issue that is filed between two pages makes another come twice.
  const issues = [...new Map(found.map((issue) => [issue.number, issue])).values()]
    .filter((issue) => !issue.pull_request && hasLabel(issue.labels, label))
    .sort((a, b) => a.number - b.number);
  return Promise.all(issues.map(describe));
}

/** Listing and creating issues. */
export function githubBacklog(api: Api): Required<Pick<Tracker, 'list' | 'created' | 'create'>> {
  const known = new Map<string, string>();
  let login: string | null = null;

  // Anyone can type a marker, so only the token's own issues count. Once all are known, the newest page will do.
  const created = async () => {
    const what = 'look for issues that were created before';
    const query = { creator: login ?? (await ownLogin(api)), state: 'all', per_page: PAGE_SIZE };
    const newestFirst = login
      ? await api.call(what, 'GET /issues', query, z.array(listedSchema))
      : await api.list(what, 'GET /issues', query, listedSchema);
    login = query.creator;
    for (const { number, body, pull_request } of newestFirst.toReversed()) {
      const key = keyIn(body ?? '');
      if (key && !pull_request && !known.has(key)) known.set(key, String(number));
    }
    return new Map(known);
  };

  return {
    list: (label) => list(api, label),
    created,
    async create({ key, title, body, labels }) {
      const found = (await created()).get(key);
      if (found) return found;
      const fields = { title, body: `${body}\n\n${markerOf(key)}`, labels };
      const { number } = await api.call(`create the issue "${title}"`, 'POST /issues', fields, issueSchema);
      known.set(key, String(number));
      return String(number);
    },
  };
}
