import * as z from 'zod';
import { jsonIn } from '../../../system/json.js';
import { nullOn } from '../common/refusal.js';
import type { Rest } from '../common/rest.js';

/** Before 1.22, an edit through the API left no trace. Forgejo numbers its versions otherwise. */
const RECORDS_ALL_EDITS = /^1\.(?:2[2-9]|[3-9]\d)\./;

const versionsSchema = z.object({ results: z.array(z.object({ name: z.string() })).nullable() });

/**
 * When an issue's description was last edited: 0 for never, and null where Gitea does not say. Only the list behind
 * the page's "edited" menu tells that. It takes no token, so it answers only for a public repository.
 */
export async function lastEditOf(api: Rest, id: string): Promise<number | null> {
  const what = `read the edits of issue ${id}`;
  const route = `GET /../../${api.place.path}/issues/${id}/content-history/list` as const;
  const page = await api.download(what, route, 'head').catch(nullOn(401, 403, 404));
  const versions = versionsSchema.safeParse(jsonIn(String(page))).data;
  if (!versions) return null;
  const { version } = await api.call(what, 'GET /version', {}, z.object({ version: z.string() }));
  const times = (versions.results ?? []).map(({ name }) => Date.parse(/ datetime="([^"]+)"/.exec(name)?.[1] ?? ''));
  return RECORDS_ALL_EDITS.test(version) && !times.some(Number.isNaN) ? Math.max(0, ...times) : null;
}
