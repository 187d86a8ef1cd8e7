import * as z from 'zod';
import type { ChangeState } from '../../../domain/delivery/change.js';
import { subjectFor } from '../../../domain/delivery/commit-message.js';
import { UserError } from '../../../domain/text/problems.js';
import type { GitRemote } from '../../git/remote.js';
import type { Forge } from '../common/forge.js';
import type { Api } from './api.js';
import { checksOf, reportsOn } from './checks.js';
import { mergePull } from './merge.js';
import { changeOf, createPull, getPull, type Pull, pullsFrom, requestedChanges, updatePull } from './pulls.js';
import { getRepository } from './repository.js';
import { rulesFor } from './rules.js';
import { LONGEST_TEXT } from './tracker.js';

async function checkAccess(api: Api, remote: GitRemote): Promise<{ defaultBranch: string }> {
  const { default_branch: defaultBranch, archived, permissions } = await getRepository(api);
  const name = `${api.place.owner}/${api.place.repo}`;
  if (archived) throw new UserError({ cause: `${name} is archived.`, fix: 'Unarchive it first.' });
  // An app's token has no role, and is shown as unable even to pull.
  if (permissions && !permissions.push && permissions.pull !== false) {
    throw new UserError({ cause: `The token cannot write to ${name}.`, fix: 'Use one of somebody with write access.' });
  }
  const [tip] = await Promise.all([
    remote.tip(defaultBranch),
    remote.checkPush(),
    api.call('list pull requests', 'GET /pulls', { per_page: 1 }, z.unknown()),
  ]);
  if (!tip) throw new UserError({ cause: `${name} has no branch ${defaultBranch}.`, fix: 'Push a first commit.' });
  await reportsOn(api, tip);
  return { defaultBranch };
}

function ended({ merged, head }: Pull): ChangeState {
  return merged ? { state: 'merged', head: head.sha } : { state: 'closed' };
}

async function inspect(api: Api, id: string, commit: string): Promise<ChangeState> {
  const first = await getPull(api, id);
  if (first.state === 'closed') return ended(first);
  const { requiredChecks, hasQueue, queued } = await rulesFor(api, first);
  const [checks, requests] = await Promise.all([checksOf(api, commit, requiredChecks), requestedChanges(api, id)]);
  // "Open and not queued" must not be the mix of a read before the queue merged it and one after.
  const pull = hasQueue && !queued ? await getPull(api, id) : first;
  return pull.state === 'open' ? { state: 'open', head: pull.head.sha, ...checks, requests, queued } : ended(pull);
}

export function githubForge(api: Api, remote: GitRemote): Forge {
  return {
    longestText: LONGEST_TEXT,
    amends: false,
    check: () => checkAccess(api, remote),
    fetch: (branch) => remote.fetch(branch),
    commitMessage: (issue, { subject }) => `${subjectFor(issue, subject)}\n\nIssue: #${issue.id}`,

    async propose(proposal) {
      const { branch, commit, replaces } = proposal;
      const pulls = await pullsFrom(api, branch);
      const landed = pulls.find(({ merged_at, head }) => merged_at && head.sha === commit);
      if (landed) return { kind: 'open', change: changeOf(landed) };
      const pushed = await remote.push(branch, commit, replaces);
      if (pushed.kind === 'foreign') return pushed;
      const open = pulls.find(({ state }) => state === 'open');
      if (open) await updatePull(api, open, proposal);
      return { kind: 'open', change: changeOf(open ?? (await createPull(api, proposal))) };
    },

    async find(branch) {
      const pulls = (await pullsFrom(api, branch)).sort((a, b) => b.number - a.number);
      const pull = pulls.find(({ state }) => state === 'open') ?? pulls[0];
      return pull ? { ...changeOf(pull), state: pull.merged_at ? 'merged' : pull.state, head: pull.head.sha } : null;
    },

    inspect: ({ id }, commit) => inspect(api, id, commit),
    merge: ({ id }, merge) => mergePull(api, id, merge),
    deleteBranch: (branch, commit) => remote.delete(branch, commit),
  };
}
