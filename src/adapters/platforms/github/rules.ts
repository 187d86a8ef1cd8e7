import * as z from 'zod';
import { nullOn } from '../common/refusal.js';
import type { Api } from './api.js';
import type { Pull } from './pulls.js';

const ruleSchema = z.object({
  type: z.string(),
  parameters: z
    .object({
      allowed_merge_methods: z.array(z.string()).optional(),
      required_status_checks: z.array(z.object({ context: z.string() })).optional(),
    })
    .optional(),
});
const branchSchema = z.object({
  protected: z.boolean().optional(),
  protection: z.object({ required_status_checks: z.object({ contexts: z.array(z.string()) }).optional() }).optional(),
});
const queueSchema = z.object({ node: z.object({ isMergeQueueEnabled: z.boolean(), isInMergeQueue: z.boolean() }) });
const QUEUE = 'query($id: ID!) { node(id: $id) { ... on PullRequest { isMergeQueueEnabled isInMergeQueue } } }';

export interface Rules {
  requiredChecks: string[];
  allows(method: string): boolean;
  hasQueue: boolean;
  queued: boolean;
}

/** What rulesets and classic protection ask of a pull request. Some plans and servers have neither. */
export async function rulesFor(api: Api, pull: Pull): Promise<Rules> {
  const branch = pull.base.ref;
  const what = `read the rules of ${branch}`;
  const [listed, classic] = await Promise.all([
    api.list(what, 'GET /rules/branches/{branch}', { branch }, ruleSchema).catch(nullOn(403, 404)),
    api.call(what, 'GET /branches/{branch}', { branch }, branchSchema).catch(nullOn(404)),
  ]);
  const rules = listed ?? [];
  const has = (type: string) => rules.some((rule) => rule.type === type);
  const queue =
    has('merge_queue') || classic?.protected
      ? await api.graphql(what, QUEUE, { id: pull.node_id }, queueSchema).catch(nullOn(200, 404))
      : null;
  return {
    requiredChecks: [
      ...rules.flatMap(({ parameters }) => parameters?.required_status_checks?.map(({ context }) => context) ?? []),
      ...(classic?.protection?.required_status_checks?.contexts ?? []),
    ],
    allows: (method) =>
      !(method === 'merge' && has('required_linear_history')) &&
      rules.every(({ parameters }) => parameters?.allowed_merge_methods?.includes(method) ?? true),
    hasQueue: queue?.node.isMergeQueueEnabled ?? has('merge_queue'),
    queued: queue?.node.isInMergeQueue ?? false,
  };
}
