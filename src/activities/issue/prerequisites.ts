import { join } from 'node:path';
import { identityOf } from '../../adapters/git/commits.js';
import { holdsChange } from '../../adapters/git/landed.js';
import { mergeCommits } from '../../adapters/git/merge.js';
import type { Forge } from '../../adapters/platforms/common/forge.js';
import { whyNotCompleted } from '../../domain/loop/standing.js';
import { issueBranch } from '../../domain/loop/view.js';
import { foldersOf } from '../../domain/run/settings.js';
import { Blocked } from '../../domain/text/problems.js';
import { factsAbout } from '../../runs/facts.js';
import { readStandings } from '../../runs/standings.js';
import { type IssueContext, sourceOf } from './context.js';

/** The commit to merge in for a prerequisite. Null where `tip` has its work, or no run is known to have done any. */
async function workOf(context: IssueContext, forge: Forge | null, id: string, tip: string) {
  const { repository, request } = context;
  const branch = issueBranch(request.settings, id);
  const held = await (forge ? forge.fetch(branch) : repository.commitOf(`refs/heads/${branch}`));
  const standings = await readStandings(repository, foldersOf(request.settings).project, id);
  const standing = standings.find(({ view }) => view.source === request.source.kind);
  const { base, commit, status } = standing?.view ?? {};
  if (!standing || !base || !commit || status !== 'completed') {
    // In a fresh clone, it may wait on a remote's branch.
    const fetched = ['for-each-ref', '--count=1', '--format=%(objectname)', `refs/remotes/*/${branch}`];
    return held ?? ((!forge && (await repository.run(fetched))) || null);
  }
  const isThere = await repository.commitOf(commit);
  if (isThere && (held ?? commit) === commit && (await holdsChange(repository, tip, base, commit))) return null;
  const issue = await (await sourceOf(context)).tracker.read(id).catch(() => null);
  const facts = await factsAbout(repository, standing, issue, forge);
  const why = facts.change !== 'merged' && whyNotCompleted(standing.view, { ...facts, isReopened: false });
  if (!why) return held ?? (forge ? null : commit);
  throw new Blocked({
    cause: `Its prerequisite ${id} is not done: ${why}.`,
    fix: `Run \`autoresearch start -c ${id}\`, or take the dependency out.`,
  });
}

/** The target's tip, with the branches of the prerequisites that it does not hold merged in. */
export async function withPrerequisites(context: IssueContext, forge: Forge | null, tip: string): Promise<string> {
  const { repository, request, folder } = context;
  if (request.builtOn.length === 0) return tip;
  const by = await identityOf(repository);
  let base = tip;
  for (const id of request.builtOn) {
    const branch = issueBranch(request.settings, id);
    const other = await workOf(context, forge, id, tip);
    if (!other) continue;
    const { commit, conflicts } = await mergeCommits(repository, {
      scratchDir: join(folder.dir, 'merge'),
      from: base,
      other,
      by,
      at: Date.now(),
    });
    if (conflicts.length > 0) {
      throw new Blocked({
        cause: `Its prerequisite ${id} conflicts with the target or with another prerequisite, in ${conflicts.slice(0, 5).join(', ')}.`,
        fix: `Merge ${branch} by hand, or delete it if it is merged already.`,
      });
    }
    // A branch that was squashed into the target adds nothing.
    if ((await repository.treeOf(commit)) !== (await repository.treeOf(base))) base = commit;
  }
  return base;
}
