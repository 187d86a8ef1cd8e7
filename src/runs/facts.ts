// Checks a standing against the issue, the repository and the forge.
import type { Git } from '../adapters/git/git.js';
import { holdsChange } from '../adapters/git/landed.js';
import type { Forge } from '../adapters/platforms/common/forge.js';
import type { Issue } from '../domain/issue/issue.js';
import { droppedFrom } from '../domain/loop/stack.js';
import { compareText, type Facts, isReopened, type Standing } from '../domain/loop/standing.js';
import { titleInHistory } from './launch.js';
import { staleIn, standingsBeside } from './stack.js';
import { hashOf, worktreeOf } from './standings.js';

/** What has become of a run's change, and of its branch. */
type Whereabouts = Pick<Facts, 'change' | 'branch'>;

const OWN_BRANCH = /^refs\/(heads|remotes\/[^/]+)\/autoresearch[/-]/;

async function isMerged(git: Git, { target, view }: Standing, base: string, commit: string): Promise<boolean> {
  const names = target ? [`refs/heads/${target}`, `${target}@{upstream}`] : [];
  const targets = (await Promise.all(names.map((name) => git.commitOf(name)))).filter((tip) => tip !== null);
  for (const tip of targets) if (await holdsChange(git, tip, base, commit)) return true;
  const [head, branch] = await Promise.all([git.commitOf('HEAD'), git.ask(['symbolic-ref', '--quiet', 'HEAD'])]);
  if (!head || !branch || OWN_BRANCH.test(branch) || !view.branch) return false;
  // A branch that a person has made to try the change holds it too.
  const isTryOut = targets.length > 0 && (await git.commitOf(`refs/heads/${view.branch}`));
  return !isTryOut && holdsChange(git, head, base, commit);
}

async function whereaboutsInRepository(git: Git, standing: Standing): Promise<Whereabouts> {
  const { commit, base, branch } = standing.view;
  if (!commit || !base) return { change: null, branch: 'same' };
  const [exists, tip] = await Promise.all([git.commitOf(commit), git.commitOf(`refs/heads/${branch}`)]);
  if (exists && (await isMerged(git, standing, base, commit))) return { change: 'merged', branch: 'same' };
  if (exists && tip && (tip === commit || tip === standing.tip)) return { change: 'waiting', branch: 'same' };
  if (tip) {
    const isExtended = (await git.isAncestor(commit, tip)) && (await git.treeOf(tip)) !== (await git.treeOf(base));
    return { change: 'waiting', branch: isExtended ? 'extended' : 'rewritten' };
  }
  const holders = await git.ask([
    'for-each-ref',
    '--format=%(refname)',
    `--contains=${commit}`,
    'refs/heads',
    'refs/remotes',
  ]);
  const isRenamed = holders?.split('\n').some((ref) => ref && !OWN_BRANCH.test(ref));
  return { change: isRenamed ? 'waiting' : 'gone', branch: 'same' };
}

/** Where the forge and the standing disagree, the forge is right. */
async function whereaboutsOf(git: Git, standing: Standing, forge: Forge | null): Promise<Whereabouts> {
  const { view, carry, source } = standing;
  const change = carry?.delivery.change;
  if (view.merged) return { change: 'merged', branch: 'same' };
  if (!change) {
    // Work that was never pushed may be in another host's clone.
    const isAbsent = !source && view.commit && !(await git.commitOf(view.commit));
    return isAbsent ? { change: null, branch: 'same' } : whereaboutsInRepository(git, standing);
  }
  const now = await forge?.inspect(change, carry.delivery.pushed.at(-1) ?? view.commit ?? '');
  if (now?.state !== 'open')
    return { change: now ? (now.state === 'merged' ? 'merged' : 'gone') : null, branch: 'same' };
  const tip = await git.commitOf(`refs/heads/${view.branch}`);
  const isSame = now.head === view.commit && (!tip || tip === standing.tip);
  return { change: 'waiting', branch: isSame ? 'same' : 'extended' };
}

export function textOf(git: Git, standing: Standing, issue: Issue): Facts['text'] {
  return compareText(standing, issue, {
    hash: hashOf(issue),
    retitled: hashOf({ ...issue, title: standing.view.title }),
    title: titleInHistory(issue.title, git.env),
  });
}

async function stalenessOf(git: Git, folder: string, { view, carry, target }: Standing, issue: Issue | null) {
  const facts: Pick<Facts, 'stale' | 'unready'> = { stale: [], unready: [] };
  if (!carry?.stack) return facts;
  const others = await standingsBeside(git, folder, view.source);
  const tip = await git.commitOf(target ? `refs/heads/${target}` : 'HEAD');
  facts.stale = await staleIn(git, others, carry.stack, tip, issue?.dependencies);
  if (droppedFrom(carry.stack, issue?.dependencies).length > 0) return facts;
  for (const { id } of facts.stale.length > 0 ? carry.stack.layers : []) {
    const other = others.get(id);
    const isStale = other?.carry?.stack && (await staleIn(git, others, other.carry.stack, tip)).length > 0;
    if (other && (isStale || (facts.stale.includes(id) && other.view.status !== 'completed'))) facts.unready.push(id);
  }
  return facts;
}

/** `folder` is that of the project's `.autoresearch`. With no `issue`, its text is taken to be the same. */
export async function factsAbout(
  git: Git,
  folder: string,
  standing: Standing,
  issue: Issue | null,
  forge: Forge | null,
): Promise<Facts> {
  const [whereabouts, worktree] = await Promise.all([whereaboutsOf(git, standing, forge), worktreeOf(git)]);
  return {
    ...whereabouts,
    ...(whereabouts.change === 'waiting'
      ? await stalenessOf(git, folder, standing, issue)
      : { stale: [], unready: [] }),
    text: issue ? textOf(git, standing, issue) : 'same',
    isReopened: issue !== null && isReopened(standing, issue, worktree),
  };
}
