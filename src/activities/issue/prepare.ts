import { emptyBase } from '../../adapters/git/commits.js';
import type { Git } from '../../adapters/git/git.js';
import { type Forge, unsigned } from '../../adapters/platforms/common/forge.js';
import { stackOn } from '../../domain/loop/stack.js';
import { firstIssueView, issueBranch } from '../../domain/loop/view.js';
import { isBlank } from '../../domain/state/work.js';
import { Blocked, UserError } from '../../domain/text/problems.js';
import { runFolder } from '../../runs/folder.js';
import { saveKeptWork } from '../../runs/kept-work.js';
import { savedCommitRef, unfinishedRefOf } from '../../runs/refs.js';
import { remembered } from '../../system/files.js';
import { unfinishedRef } from '../agent/unfinished.js';
import { lacksBaseline } from '../evidence/baseline.js';
import { withoutLeaks } from '../evidence/leaks.js';
import { requireWorkingHooks } from '../hooks/trial.js';
import { borrowedOf } from '../run/context.js';
import { moveRunBranch, type Prepared, prepareWorkspace, type Start } from '../workspace/prepare.js';
import { type IssueContext, messageFor, sourceOf } from './context.js';
import { notePrerequisites } from './prerequisite-notes.js';
import { type Footing, footingOn, restacked } from './prerequisites.js';
import { recordStanding } from './tracking.js';
import { noteFrontEnd } from './ui-gate.js';

export interface IssueStart extends Start, Footing {
  /** The forge's branch to merge into; null in local mode. */
  target: string | null;
  /** A commit that a person has put on the issue's branch, and that the work starts from. */
  pinned: string | null;
}

export function noSuchTarget(name: string): never {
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
  const tip = request.outset ? request.outset.commit : await repository.commitOf(targetBranch ?? 'HEAD');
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

/** Where `-c` goes on from, if there is any work to go on from, and whether that is a person's commit. */
async function continuedTip({ repository, request }: IssueContext, branch: string, target: string) {
  if (!request.resume) return null;
  const { carry, tip: left } = request.resume;
  const [tip, best] = await Promise.all([
    repository.commitOf(`refs/heads/${branch}`),
    carry && repository.commitOf(carry.best.commit),
  ]);
  // The last run could not move a branch that was checked out.
  const commit = (tip === left ? best : tip) ?? tip ?? best;
  if (!commit || (carry && isBlank(carry, commit)) || (!carry && (await repository.isAncestor(commit, target))))
    return null;
  return { commit, isPersons: !best || !(await repository.isAncestor(commit, best)) };
}

/** For a person's commit whose edits are taken in, but that the delivered commit cannot be built on. */
export async function savePersons(context: IssueContext, commit: string | null | undefined): Promise<void> {
  if (commit) await context.repository.setRefs({ [savedCommitRef(context.request.key, commit)]: commit });
}

async function findStart(context: IssueContext): Promise<IssueStart> {
  const { repository, request } = context;
  const { forge } = await sourceOf(context);
  const branch = issueBranch(request.settings, request.issue);
  const { target, tip } = await findTarget(context, forge);
  const continued = await continuedTip(context, branch, tip);
  const ours = continued?.commit;
  const remote = (await forge?.fetch(branch)) ?? null;
  // One that has diverged from our work is merged in at the next push.
  const isAhead =
    remote && !request.pushedBefore.includes(remote) && (!ours || (await repository.isAncestor(ours, remote)));
  const local = continued?.isPersons ? continued.commit : null;
  const pinned = isAhead && !(await repository.isAncestor(remote, tip)) ? remote : local;
  const commit = pinned ?? ours;
  if (!commit) return { branch, target, pinned, ...(await footingOn(context, forge, tip, request.builtOn)) };
  const carry = request.resume?.carry;
  const base = await baseOf(repository, commit, tip, carry?.base);
  const stack = carry?.stack && stackOn(carry.stack, carry.base, base);
  const footing = await restacked(context, forge, tip, { commit, base, stack });
  if (footing.isRestacked && !forge) await savePersons(context, pinned ?? carry?.delivery.pinned);
  return { branch, target, pinned, ...footing };
}

/** Saves what a person did in the last run's checkout, and takes over that run's unfinished edits. Returns notes. */
async function inherit(context: IssueContext): Promise<{ notes: string[] }> {
  const { request, repository, folder } = context;
  if (!request.lastKey) return { notes: [] };
  const last = runFolder({ dir: folder.homeDir }, request.lastKey);
  const note = (refs: string[]) =>
    refs
      .filter((ref) => ref.includes('/saved/'))
      .map((ref) => `What was changed in ${last.work} is not in this run. It is kept as ${ref}.`);
  const notes = await saveKeptWork(last, repository).then(note, () => [
    `${last.work} could not be read, and is left as it is.`,
  ]);
  const edits = request.resume && (await repository.commitOf(unfinishedRefOf(request.lastKey)));
  if (edits) await repository.setRefs({ [unfinishedRef(context)]: edits });
  return { notes };
}

async function requireSignature(context: IssueContext, target: string | null): Promise<void> {
  if (target === null || context.request.settings.merge === 'never' || borrowedOf(context).lender.signsCommits) return;
  if (!(await (await sourceOf(context)).forge?.demandsOf?.(target))?.needsSignature) return;
  throw new Blocked(unsigned(target));
}

export interface PreparedIssue extends Prepared<IssueStart> {
  /** The gates' checkout has work to do before the first gate. */
  needsBaseline: boolean;
}

export async function prepareIssue(context: IssueContext, step: string): Promise<PreparedIssue> {
  const { request, folder } = context;
  const inheriting = remembered(folder.evidence('inherited'), async () => {
    await recordStanding(context, { view: firstIssueView(request), carry: request.resume?.carry ?? null });
    await notePrerequisites(context);
    return inherit(context);
  });
  const preparing = prepareWorkspace(context, step, () => findStart(context));
  // Neither may still be at work when the other's failure closes the run.
  await Promise.allSettled([preparing, inheriting]);
  const [prepared, { notes }] = [await preparing, await inheriting];
  noteFrontEnd(context);
  // `-c` may go on from work that holds a secret.
  const [sound] = await withoutLeaks(context, prepared.base, prepared.commit);
  if (sound !== prepared.commit) await moveRunBranch(context, prepared.branch, sound ?? prepared.base);
  await requireSignature(context, prepared.target);
  await requireWorkingHooks(context, step, prepared.base, () => messageFor(context, { series: request.key }));
  const needsBaseline = prepared.needsSetup || lacksBaseline(context, prepared);
  return { ...prepared, needsBaseline, notes: [...prepared.notes, ...notes] };
}
