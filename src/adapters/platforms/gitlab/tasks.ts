import * as z from 'zod';
import type { Rest } from '../common/rest.js';

const PARENTS = `query($path: ID!, $after: String) {
  project(fullPath: $path) { workItems(state: opened, types: [TASK], after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { widgets { ... on WorkItemWidgetHierarchy { parent { iid } } } }
  } }
}`;

const widgetSchema = z.object({ parent: z.object({ iid: z.string() }).nullish() });
const pageSchema = z.object({
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullish() }),
  nodes: z.array(z.object({ widgets: z.array(widgetSchema) })),
});
const replySchema = z.object({ data: z.object({ project: z.object({ workItems: pageSchema }) }) });

/** Only GraphQL tells which issue a task belongs to. Its address is beside the REST API's. */
export async function parentsOfOpenTasks(api: Rest, after: string | null = null): Promise<string[]> {
  const request = { query: PARENTS, variables: { path: api.place.path, after } };
  const { data } = await api.call('list the open tasks', 'POST /../graphql', request, replySchema);
  const { nodes, pageInfo } = data.project.workItems;
  const parents = nodes.flatMap(({ widgets }) => widgets.flatMap(({ parent }) => parent?.iid ?? []));
  return pageInfo.hasNextPage && pageInfo.endCursor
    ? [...parents, ...(await parentsOfOpenTasks(api, pageInfo.endCursor))]
    : parents;
}
