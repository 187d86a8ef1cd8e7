import * as z from 'zod';
import { UserError } from '../../../domain/text/problems.js';
import { requireUnarchived } from '../common/forge.js';
import type { PullHost } from '../common/pull-forge.js';
import type { Api } from './api.js';
import { checksOn, checksWithSuites } from './checks.js';
import { mergePull } from './merge.js';
import { canWrite } from './people.js';
import { createPull, type GitHubPull, getPull, LONGEST_TEXT, mergedInto, pullsFrom, updatePull } from './pulls.js';
import { dequeue, isQueued } from './queue.js';
import { getRepository } from './repository.js';
import { conversationOn, needsReview, reviewsOf, threadsOf } from './reviews.js';
import { needsSignature, rulesFor } from './rules.js';

async function checkAccess(api: Api): Promise<string> {
  const { default_branch: defaultBranch, archived, permissions } = await getRepository(api);
  const name = `${api.place.owner}/${api.place.repo}`;
  requireUnarchived(name, archived);
  // An app's token has no role, and is shown as unable even to pull.
  if (permissions && !permissions.push && permissions.pull !== false) {
    throw new UserError({ cause: `The token cannot write to ${name}.`, fix: 'Use one of somebody with write access.' });
  }
  await api.call('list pull requests', 'GET /pulls', { per_page: 1 }, z.unknown());
  return defaultBranch;
}

export function githubPulls(api: Api): PullHost<GitHubPull> {
  return {
    noun: 'pull request',
    longestText: LONGEST_TEXT,
    checkAccess: () => checkAccess(api),
    demandsOf: async (target) => ({ needsSignature: await needsSignature(api, target), mayMerge: true }),
    from: (branch) => pullsFrom(api, branch),
    get: (id) => getPull(api, id),
    create: (branch, text) => createPull(api, branch, text),
    update: (pull, text) => updatePull(api, pull, text),
    mergedInto: (target) => mergedInto(api, target),
    checksOn: (ref) => checksOn(api, ref),
    checksOf: ({ head }) => checksWithSuites(api, head),
    requiredChecks: async ({ target }) => (await rulesFor(api, target)).requiredChecks,
    reviewsOf: (pull, isWriter) => reviewsOf(api, pull, isWriter),
    needsReview: (pull, approvals) => needsReview(api, pull, approvals),
    threadsOf: (pull) => threadsOf(api, pull),
    commentsOn: (pull) => conversationOn(api, pull),
    canWrite: (login) => canWrite(api, login),
    isQueued: (pull) => isQueued(api, pull),
    merge: (pull, merge) => mergePull(api, pull, merge),
    withdraw: ({ id }) => dequeue(api, id),
  };
}
