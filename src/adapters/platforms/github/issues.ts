import * as z from 'zod';
import { nullOn } from '../common/refusal.js';
import type { Api } from './api.js';
import { authorSchema } from './people.js';

export const issueSchema = z.object({
  number: z.number(),
  title: z.string(),
  body: z.string().nullish(),
  user: authorSchema.optional(),
  state: z.enum(['open', 'closed']),
  state_reason: z.string().nullish(),
  html_url: z.string(),
  repository_url: z.string().optional(),
  labels: z.array(z.union([z.string(), z.object({ name: z.string().default('') }).transform(({ name }) => name)])),
  pull_request: z.object({ merged_at: z.string().nullish() }).nullish(),
});

/** Older Enterprise servers have no such links. */
export async function blockersOf(
  api: Api,
  { number: id, repository_url }: z.infer<typeof issueSchema>,
): Promise<string[]> {
  const route = 'GET /issues/{id}/dependencies/blocked_by';
  const blockers = await api.list(`read what blocks issue ${id}`, route, { id }, issueSchema).catch(nullOn(404));
  return (blockers ?? []).filter((each) => each.repository_url === repository_url).map(({ number }) => String(number));
}

export function isAbandoned({ state, state_reason, pull_request }: z.infer<typeof issueSchema>): boolean {
  return (
    state === 'closed' &&
    (pull_request ? !pull_request.merged_at : ['not_planned', 'duplicate'].includes(state_reason ?? ''))
  );
}

/** The number for one of this repository, `owner/repo#3` for another's, and nothing for another server's. */
export function idOfLink({ place }: Api, link: string): string[] {
  const [, host, name = '', number = ''] = /^(?:(.+)\/)?([^/]+\/[^/]+)#0*(\d+)$/.exec(link.toLowerCase()) ?? [];
  if (host && host.replace(/^www\./, '') !== new URL(place.webUrl).host) return [];
  return [name === `${place.owner}/${place.repo}`.toLowerCase() ? number : `${name}#${number}`];
}

export async function stateOf(api: Api, id: string) {
  const [, owner = api.place.owner, repo = api.place.repo, number] = /^(?:(.+)\/(.+)#)?(\d+)$/.exec(id) ?? [];
  const issue = await api.anyIssue(`read issue ${id}`, { owner, repo, issue_number: Number(number) }, issueSchema);
  return { state: issue.state, abandoned: isAbandoned(issue) };
}
