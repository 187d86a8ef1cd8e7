import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import type { MergeReply } from '../../../domain/delivery/change.js';
import { ACCEPTED, type Merge, notYet, refused } from '../common/forge.js';
import { Refusal } from '../common/refusal.js';
import type { Api } from './api.js';
import { getPull, type Pull, requestedChanges } from './pulls.js';
import { getRepository } from './repository.js';
import { type Rules, rulesFor } from './rules.js';

/** GitHub settles these in the background, usually within a second or two. */
const PAUSES_MS = [300, 700, 1500];
const PASSING = /branch was modified|already in progress|out of date|not mergeable/i;
const queuedSchema = z.object({
  status: z.enum(['pending', 'merged', 'enqueued', 'failed']),
  details: z.object({ message: z.string(), uuid: z.string().optional() }),
});

async function settled<T>(first: T, isSettled: (value: T) => boolean, again: () => Promise<T>): Promise<T> {
  let value = first;
  for (const pause of PAUSES_MS) {
    if (isSettled(value)) break;
    await sleep(pause);
    value = await again();
  }
  return value;
}

/** The answer, where the pull request's own state gives it. */
function answerFrom(pull: Pull, { commit, target }: Merge): MergeReply | null {
  if (pull.merged) return ACCEPTED;
  if (pull.state === 'closed') return refused('the pull request is closed');
  if (pull.base.ref !== target) return refused(`the pull request now goes to ${pull.base.ref}, not ${target}`);
  if (pull.draft) return refused('the pull request is a draft');
  if (pull.head.sha !== commit) return notYet('the pull request is at another commit');
  if (pull.mergeable === null) return notYet('GitHub is still working out whether it can be merged');
  return pull.mergeable ? null : notYet(`the pull request conflicts with ${target}`);
}

async function enqueue(api: Api, id: string, sha: string): Promise<MergeReply> {
  const what = `queue pull request ${id}`;
  const first = await api.call(what, 'PUT /pulls/{id}/merge-async', { id, sha }, queuedSchema);
  const { status, details } = await settled(
    first,
    (result) => result.status !== 'pending',
    () => api.call(what, 'GET /pulls/{id}/merge-async/{uuid}', { id, uuid: first.details.uuid }, queuedSchema),
  );
  if (status === 'pending') return notYet('GitHub has not yet answered the request to queue it');
  return status === 'failed' ? refused(details.message) : ACCEPTED;
}

async function mergeNow(api: Api, id: string, { commit, message }: Merge, rules: Rules): Promise<MergeReply> {
  const {
    allow_squash_merge: squash,
    allow_rebase_merge: rebase,
    allow_merge_commit: merge,
  } = await getRepository(api);
  const method = Object.entries({ squash, rebase, merge }).find(([name, on]) => on && rules.allows(name))?.[0];
  if (!method) return refused('the repository allows no merge method');
  // Left to itself, GitHub may make the message from the description.
  const [subject, ...rest] = message.split('\n');
  const text = { commit_title: `${subject} (#${id})`, commit_message: rest.join('\n').trim() };
  const request = { id, sha: commit, merge_method: method, ...text };
  await api.call(`merge pull request ${id}`, 'PUT /pulls/{id}/merge', request, z.unknown());
  return ACCEPTED;
}

export async function mergePull(api: Api, id: string, merge: Merge): Promise<MergeReply> {
  const read = () => getPull(api, id);
  const first = await read();
  if (first.merged) return ACCEPTED;
  const rules = await rulesFor(api, first);
  if (rules.queued && first.head.sha === merge.commit) return ACCEPTED;
  const isBlocked = (each: Pull) => each.mergeable_state === 'blocked' && !rules.hasQueue;
  const pull = await settled(
    first,
    (each) => each.state === 'closed' || !(each.mergeable === null || isBlocked(each)),
    read,
  );
  const answer = answerFrom(pull, merge);
  if (answer) return answer;
  // Without branch rules, GitHub itself would merge over a request made since the last look.
  if ((await requestedChanges(api, id)).length > 0) return notYet('a maintainer has requested changes');
  // With an administrator's token GitHub would merge all the same, so it is not asked.
  if (isBlocked(pull)) return refused(`the rules of ${merge.target} are not met, such as a required review`);
  if (pull.mergeable_state === 'behind' && !rules.hasQueue) return notYet(`${merge.target} has moved`);
  try {
    return await (rules.hasQueue ? enqueue(api, id, merge.commit) : mergeNow(api, id, merge, rules));
  } catch (error) {
    if (!(error instanceof Refusal) || error.status === 401) throw error;
    const isPassing = error.status === 409 || PASSING.test(error.said);
    return answerFrom(await read(), merge) ?? (isPassing ? notYet(error.said) : refused(error.said));
  }
}
