// The merge queue, through GraphQL: Enterprise servers have no REST call for it.
import * as z from 'zod';
import { nullOn } from '../common/refusal.js';
import type { Api } from './api.js';
import { type GitHubPull, getPull } from './pulls.js';
import { rulesFor } from './rules.js';

const STATE = 'query($id: ID!) { node(id: $id) { ... on PullRequest { isMergeQueueEnabled isInMergeQueue } } }';
const JOIN = `mutation($id: ID!, $sha: GitObjectID!) {
  enqueuePullRequest(input: { pullRequestId: $id, expectedHeadOid: $sha }) { clientMutationId }
}`;
const LEAVE = 'mutation($id: ID!) { dequeuePullRequest(input: { id: $id }) { clientMutationId } }';

const stateSchema = z.object({ node: z.object({ isMergeQueueEnabled: z.boolean(), isInMergeQueue: z.boolean() }) });

/** Null where its target has no queue. */
export async function isQueued(api: Api, { target, answered }: GitHubPull): Promise<boolean | null> {
  const { has, isProtected } = await rulesFor(api, target);
  if (!has('merge_queue') && !isProtected) return null;
  const what = `look at the merge queue of ${target}`;
  const found = await api.graphql(what, STATE, { id: answered.node_id }, stateSchema).catch(nullOn(200, 404));
  return (found?.node.isMergeQueueEnabled ?? has('merge_queue')) ? (found?.node.isInMergeQueue ?? false) : null;
}

export async function enqueue(api: Api, { id, answered }: GitHubPull, sha: string): Promise<void> {
  await api.graphql(`queue pull request ${id}`, JOIN, { id: answered.node_id, sha }, z.unknown());
}

export async function dequeue(api: Api, id: string): Promise<boolean> {
  const pull = await getPull(api, id);
  if (pull.state !== 'open' || !(await isQueued(api, pull))) return false;
  await api.graphql(
    `take pull request ${id} out of the merge queue`,
    LEAVE,
    { id: pull.answered.node_id },
    z.unknown(),
  );
  return true;
}
