import * as z from 'zod';
import { type Deed, timeSchema } from '../common/issue-host.js';
import { nullOn } from '../common/refusal.js';
import type { Api } from './api.js';
import { authorSchema } from './people.js';

const LAST_EDIT = `query($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) { issue(number: $number) { lastEditedAt editor { login } } }
}`;

const eventSchema = z.object({
  id: z.number(),
  event: z.string(),
  actor: authorSchema,
  created_at: timeSchema,
  label: z.object({ name: z.string().nullable() }).nullish(),
});
const editSchema = z.object({
  repository: z.object({ issue: z.object({ lastEditedAt: timeSchema.nullable(), editor: authorSchema }) }),
});

/** A template's label counts as put on by the issue's author. Only GraphQL tells who edited the description. */
export async function historyOf(api: Api, id: string): Promise<Deed[]> {
  const what = `read the history of issue ${id}`;
  const { owner, repo } = api.place;
  const [events, found] = await Promise.all([
    api.list(what, 'GET /issues/{id}/events', { id }, eventSchema),
    api.graphql(what, LAST_EDIT, { owner, repo, number: Number(id) }, editSchema).catch(nullOn(200, 403, 404)),
  ]);
  // Where the server will not say, anyone may just have edited it.
  const { lastEditedAt, editor } = found?.repository.issue ?? { lastEditedAt: Number.MAX_VALUE, editor: null };
  const deeds = events.flatMap(({ id, event, actor: by, created_at: at, label }): Deed[] => {
    if (event === 'labeled') return [{ kind: 'label', id, label: label?.name ?? '', by, at }];
    return event === 'renamed' ? [{ kind: 'title', by, at }] : [];
  });
  return lastEditedAt === null ? deeds : [...deeds, { kind: 'body', by: editor, at: lastEditedAt }];
}
