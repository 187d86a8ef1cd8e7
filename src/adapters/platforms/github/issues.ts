import * as z from 'zod';
import { nullOn } from '../common/refusal.js';
import type { Api } from './api.js';

export const issueSchema = z.object({
  number: z.number(),
  title: z.string(),
  body: z.string().nullish(),
  state: z.enum(['open', 'closed']),
  state_reason: z.string().nullish(),
  html_url: z.string(),
  repository_url: z.string().optional(),
  labels: z.array(z.union([z.string(), z.object({ name: z.string().default('') }).transform(({ name }) => name)])),
  pull_request: z.unknown().optional(),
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
