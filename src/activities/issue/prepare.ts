import { emptyBase } from '../../adapters/git/commits.js';
import type { Git } from '../../adapters/git/git.js';
import type { Forge } from '../../adapters/platforms/common/forge.js';
import { issueBranch } from '../../domain/loop/view.js';
import { UserError } from '../../domain/text/problems.js';
import { requireWorkingHooks } from '../hooks/trial.js';
import { type Prepared, prepareWorkspace, type Start } from '../workspace/prepare.js';
import { type IssueContext, messageFor, sourceOf } from './context.js';
import { withPrerequisites } from './prerequisites.js';

export interface IssueStart extends Start {
  /** The forge's branch to merge into; null in local mode. */
  target: string | null;
  /** A commit that someone else pushed to the issue's branch, and that the work starts from. */
  pinned: string | null;
}

function noSuchTarget(name: string): never {
  throw new UserError({ cause: `There is no branch ${name} to start from.`, fix: 'Check --target-branch.' });
}

export async function fetchTarget(forge: Forge, target: string): Promise<string> {
  return (await forge.fetch(target)) ?? noSuchTarget(target);
}

async function findTarget({ repository, request }: IssueContext, forge: Forge | null) {
  const { targetBranch } = request.settings;
  if (forge) {
    const { defaultBranch } = await forge.check();
    const target = targetBranch ?? defaultBranch;
    return { target, tip: await fetchTarget(forge, target) };
  }
  const tip = await repository.commitOf(targetBranch ?? 'HEAD');
  return {
    target: null,
    tip: tip ?? (targetBranch === null ? await emptyBase(repository) : noSuchTarget(targetBranch)),
  };
}

/** The `earlier` base, unless the work has since been moved onto a newer commit of the target. */
export async function baseOf(git: Git, work: string, targetTip: string, earlier: string | undefined): Promise<string> {
  const fork = await git.ask(['merge-base', work, targetTip]);
  if (!earlier || !(await git.isAncestor(earlier, work))) return fork ?? emptyBase(git);
  return fork && fork !== work && (await git.isAncestor(earlier, fork)) ? fork : earlier;
}

/** Where `-c` goes on from, if there is any work to go on from. */
async function continuedTip({ repository, request }: IssueContext, branch: string): Promise<string | null> {
  if (!request.resume) return null;
  const { carry } = request.resume;
  const tip =
    (await repository.commitOf(`refs/heads/${branch}`)) ?? (carry && (await repository.commitOf(carry.best.commit)));
  return tip === carry?.base ? null : tip;
}

async function findStart(context: IssueContext): Promise<IssueStart> {
  const { repository, request } = context;
  const { forge } = await sourceOf(context);
  const branch = issueBranch(request.settings, request.issue);
  const { target, tip } = await findTarget(context, forge);
  const ours = await continuedTip(context, branch);
  const remote = (await forge?.fetch(branch)) ?? null;
  // One that has diverged from our work is merged in at the next push.
  const isAhead =
    remote && !request.pushedBefore.includes(remote) && (!ours || (await repository.isAncestor(ours, remote)));
  const pinned = isAhead && !(await repository.isAncestor(remote, tip)) ? remote : null;
  const commit = pinned ?? ours;
  if (!commit) {
    const base = await withPrerequisites(context, forge, tip);
    return { branch, target, pinned, base, commit: base };
  }
  return { branch, target, pinned, commit, base: await baseOf(repository, commit, tip, request.resume?.carry?.base) };
}

export async function prepareIssue(context: IssueContext, step: string): Promise<Prepared<IssueStart>> {
  const prepared = await prepareWorkspace(context, step, () => findStart(context));
  await requireWorkingHooks(context, step, prepared.base, () => messageFor(context, context.request.key));
  return prepared;
}
