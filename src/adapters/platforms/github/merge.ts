import * as z from 'zod';
import type { MergeReply } from '../../../domain/delivery/change.js';
import { ACCEPTED, behind, type Merge, notYet, refused } from '../common/forge.js';
import { Refusal } from '../common/refusal.js';
import { settled } from '../common/settled.js';
import type { Api } from './api.js';
import { type GitHubPull, getPull } from './pulls.js';
import { enqueue, isQueued } from './queue.js';
import { getRepository } from './repository.js';
import { rulesFor } from './rules.js';

const PASSING = /branch was modified|already in progress|out of date|not mergeable/i;

async function mergeNow(api: Api, id: string, { commit, message, target }: Merge): Promise<MergeReply> {
  const [repository, { allows }] = await Promise.all([getRepository(api), rulesFor(api, target)]);
  const { allow_squash_merge: squash, allow_rebase_merge: rebase, allow_merge_commit: merge } = repository;
  const method = Object.entries({ squash, rebase, merge }).find(([name, on]) => on && allows(name))?.[0];
  if (!method) return refused('the repository allows no merge method');
  // Left to itself, GitHub may make the message from the description.
  const [subject, ...rest] = message.split('\n');
  const text = { commit_title: `${subject} (#${id})`, commit_message: rest.join('\n').trim() };
  const request = { id, sha: commit, merge_method: method, ...text };
  await api.call(`merge pull request ${id}`, 'PUT /pulls/{id}/merge', request, z.unknown());
  return ACCEPTED;
}

export async function mergePull(api: Api, first: GitHubPull, merge: Merge): Promise<MergeReply> {
  const queued = await isQueued(api, first);
  if (queued) return ACCEPTED;
  const is = ({ answered }: GitHubPull, state: string) => queued === null && answered.mergeable_state === state;
  const isKnown = ({ answered }: GitHubPull) => typeof answered.mergeable === 'boolean';
  const pull = await settled(
    first,
    (each) => each.state !== 'open' || (isKnown(each) && !is(each, 'blocked')),
    () => getPull(api, first.id),
  );
  if (!pull.answered.mergeable) return notYet('GitHub is still working out whether it can be merged');
  // With an administrator's token GitHub would merge all the same, so it is not asked.
  if (is(pull, 'blocked')) return refused(`the rules of ${merge.target} are not met, such as a required review`);
  if (is(pull, 'behind')) return behind(merge.target);
  try {
    return await (queued === null
      ? mergeNow(api, pull.id, merge)
      : enqueue(api, pull, merge.commit).then(() => ACCEPTED));
  } catch (error) {
    if (error instanceof Refusal && PASSING.test(error.said)) return notYet(error.said);
    throw error;
  }
}
