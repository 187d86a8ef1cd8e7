import * as z from 'zod';
import { TryLater } from '../../../domain/text/problems.js';
import type { Pull } from '../common/pull-forge.js';
import { nullOn } from '../common/refusal.js';
import type { Rest } from '../common/rest.js';
import { settled } from '../common/settled.js';
import { type ChangeText, readTitle, titleWith } from '../common/shared-text.js';
import { labelsSchema } from './repository.js';
import { PAGE_SIZE } from './server.js';

// Once the branch is deleted, only its label still has its name.
const branchSchema = z.object({ label: z.string(), sha: z.string(), repo_id: z.number() });
const answerSchema = z.object({
  number: z.number(),
  html_url: z.string(),
  state: z.enum(['open', 'closed']),
  merged: z.boolean(),
  title: z.string(),
  body: z.string(),
  draft: z.boolean().default(false),
  labels: labelsSchema,
  mergeable: z.boolean(),
  merge_base: z.string(),
  head: branchSchema,
  base: branchSchema,
});

export interface GiteaPull extends Pull {
  /** Null for one from a fork. */
  branch: string | null;
  /** It does not hold the target's tip. */
  isBehind: boolean;
}

const pullSchema = answerSchema.transform((pull): GiteaPull => {
  const { number, html_url: url, head, base, body, labels } = pull;
  const isBehind = pull.merge_base !== base.sha;
  return {
    ...{ id: String(number), url, head: head.sha, target: base.label, body, labels },
    ...readTitle(pull.title, pull.draft),
    state: pull.merged ? 'merged' : pull.state,
    branch: head.repo_id === base.repo_id ? head.label : null,
    isBehind,
    // A draft is not mergeable either, nor is one that Gitea is still checking.
    conflicts: !pull.mergeable && !pull.draft && isBehind,
  };
});

/** After the target has moved, Gitea's check of a pull request looks like a conflict for a moment. */
export async function getPull(api: Rest, id: string): Promise<GiteaPull> {
  const read = () => api.call(`read pull request ${id}`, `GET pulls/${id}`, {}, pullSchema);
  return settled(await read(), ({ state, conflicts }) => state !== 'open' || !conflicts, read);
}

const openPulls = (api: Rest) => api.list('list pull requests', 'GET pulls', { state: 'open' }, pullSchema);

function endedPulls(api: Rest, limit: number): Promise<GiteaPull[]> {
  return api.call(
    'list pull requests',
    'GET pulls',
    { state: 'closed', sort: 'recentupdate', limit },
    z.array(pullSchema),
  );
}

/** All that are open, and the most recently ended. Gitea cannot filter by branch. */
export async function pullsFrom(api: Rest, branch: string): Promise<GiteaPull[]> {
  // In this order, one that is merged between the two reads is seen by the second.
  const all = [...(await openPulls(api)), ...(await endedPulls(api, PAGE_SIZE))];
  return [...new Map(all.map((pull) => [pull.id, pull])).values()].filter((pull) => pull.branch === branch);
}

export async function mergedInto(api: Rest, target: string): Promise<string[]> {
  return (await endedPulls(api, 10))
    .filter((pull) => pull.state === 'merged' && pull.target === target)
    .map(({ head }) => head);
}

export async function openChanges(api: Rest) {
  return (await openPulls(api)).map(({ url, title, body, branch }) => ({ url, text: `${title}\n${body}`, branch }));
}

export async function createPull(api: Rest, head: string, text: ChangeText): Promise<GiteaPull> {
  const fields = { head, base: text.target, title: titleWith('WIP', text), body: text.body };
  const pull = await api.call('open a pull request', 'POST pulls', fields, pullSchema).catch(nullOn(409));
  if (pull) return pull;
  throw new TryLater(`The pull request from ${head} is not listed yet.`);
}

export async function updatePull(api: Rest, pull: GiteaPull, text: ChangeText): Promise<void> {
  const fields = {
    body: text.body,
    ...((text.title !== pull.title || text.isDraft !== pull.isDraft) && { title: titleWith('WIP', text) }),
    ...(text.target !== pull.target && { base: text.target }),
  };
  await api.call(`update pull request ${pull.id}`, `PATCH pulls/${pull.id}`, fields, z.unknown());
}
