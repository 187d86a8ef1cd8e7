import { existsSync } from 'node:fs';
import { loadLibrary } from '../../adapters/agents/prompt-library.js';
import { branchInUse, holderOf, moveBranch } from '../../adapters/git/branches.js';
import { commitTree } from '../../adapters/git/commits.js';
import { keepSupervisor } from '../../adapters/jobs/launch.js';
import type { Gates } from '../../domain/evidence/gate.js';
import { listOfHidden } from '../../domain/experiment/holdout-files.js';
import { messageOf, UserError } from '../../domain/text/problems.js';
import { excerpt, oneLine } from '../../domain/text/text.js';
import { borrow, noteSetUpFiles } from '../../runs/checkouts.js';
import { hiddenIn } from '../../runs/hidden.js';
import { runRefs } from '../../runs/refs.js';
import { isDiskFull } from '../../system/disk.js';
import { exclusive } from '../../system/exclusive.js';
import { writeAtomically } from '../../system/files.js';
import { sandboxAdvice } from '../run/confine.js';
import { checkoutAt, frozen, jobEnv, projectIn, type RunContext, type Workspace } from '../run/context.js';
import { ensureSetUp, giveCopies, setupCommand, writeExcludes } from './checkouts.js';
import { decideHidden } from './hidden.js';
import { requireDependencies, requireTools } from './requirements.js';

export interface Start {
  branch: string;
  base: string;
  /** Where the branch begins: the base, or the tip that `-c` goes on from. */
  commit: string;
}

export type Prepared<S extends Start = Start> = S & {
  tree: string;
  gates: Gates;
  /** The gates' checkout has dependencies to install. */
  needsSetup: boolean;
  notes: string[];
};

export function keptRef({ request }: RunContext, name: string): string {
  return `${runRefs(request.key)}/${name}`;
}

export function moveRunBranch(context: RunContext, branch: string, commit: string, kept: Record<string, string> = {}) {
  return moveBranch(context.repository, { branch, own: runRefs(context.request.key) }, commit, kept);
}

async function takeBranch(context: RunContext, { branch, commit }: Start): Promise<void> {
  const { repository } = context;
  if (await moveRunBranch(context, branch, commit, { [keptRef(context, 'start')]: commit })) return;
  throw new UserError(branchInUse(branch, (await holderOf(repository, branch)) ?? 'another folder'));
}

/** A checkout that cannot be made whole is no place to pay for work in. */
async function fill(context: RunContext, dir: string, commit: string, branch: string | null) {
  return checkoutAt(context, dir)
    .reset(commit, { branch })
    .catch((error: unknown) => {
      if (isDiskFull(error)) throw error;
      throw new UserError({
        cause: `The repository's files cannot be checked out: ${oneLine(messageOf(error), 600)}\n`,
        fix: 'Make `git worktree add` work: install any tool that .gitattributes names, such as git-lfs, and check that all files can be fetched.',
      });
    });
}

async function createWorkspace(context: RunContext, start: Start): Promise<void> {
  const { folder, repository, request } = context;
  const { identity, lender } = await borrow(folder, repository);
  const hidden = await decideHidden(context);
  const [tree, , atBase] = await Promise.all([
    repository.treeOf(start.commit),
    fill(context, folder.work, start.commit, start.branch),
    fill(context, folder.gates, start.base, null),
    takeBranch(context, start),
  ]);
  const [absent, ...more] = atBase.map(({ name, path, why }) => ({
    cause: `The submodule ${path} cannot be fetched: ${why}\n`,
    fix: `Run \`git submodule update --init --recursive\`, or do without it: \`git config submodule.${name}.update none\`.`,
  }));
  if (absent) throw new UserError(absent, ...more);
  if (lender.signsCommits)
    await commitTree(repository, { tree, parents: [], message: 'Trial', by: identity, at: Date.now(), isSigned: true });
  const project = projectIn(context, folder.work);
  writeExcludes(context, project);
  const missing = await giveCopies(context, folder.work);

  const { agents, hardGate } = request.settings;
  const gates = hardGate
    ? (request.settings.gates ?? (start.commit !== start.base ? projectIn(context, folder.gates) : project).gates)
    : {};
  const library = loadLibrary(request.outset?.filesDir ?? request.project.dir, agents, project.languages[0]);
  const needsSetup = setupCommand(context, project) !== null;
  const notes = missing.map((path) => `${path} is listed under copy, but does not exist.`);
  notes.push(...(hidden?.notes ?? []));
  if (request.settings.hadUncommitted)
    notes.push('The checkout had uncommitted changes. They were not part of the run.');
  const workspace: Workspace = {
    branch: start.branch,
    base: start.base,
    gates,
    library,
    identity,
    projectFolder: project.folder,
  };
  const prepared: Prepared = { ...start, tree, gates, needsSetup, notes };
  writeAtomically(folder.workspace, JSON.stringify({ ...workspace, prepared }));
}

/** Makes both checkouts, freezes gates and prompts, and sets up the agents' one. */
export function prepareWorkspace<S extends Start>(
  context: RunContext,
  step: string,
  findStart: () => Promise<S>,
): Promise<Prepared<S>> {
  const { folder } = context;
  return exclusive(folder.work, async () => {
    keepSupervisor(folder.jobs);
    if (!existsSync(folder.workspace)) await createWorkspace(context, await findStart());
    const { prepared } = frozen<{ prepared: Prepared<S> }>(folder.workspace);
    const failed = await ensureSetUp(context, folder.work, projectIn(context, folder.work), step);
    // On a continued branch, an agent may have broken the set-up, and the next one can mend it.
    if (failed && prepared.commit === prepared.base) {
      const advice = sandboxAdvice(context, failed.output, jobEnv(context, folder.work));
      const hidden = hiddenIn(folder);
      const lacking = hidden?.paths.length
        ? ` It ran without ${listOfHidden(hidden)}; \`Holdout files\` says which files agents must not have.`
        : '';
      throw new UserError({
        cause: `Setting up the checkout failed: \`${failed.command}\`\n${excerpt(failed.output.trim(), 1500)}\n`,
        fix: `Make that work in a fresh clone, or set \`setup\` in .autoresearch/config.yaml.${advice}${lacking}`,
      });
    }
    if (!failed) requireTools(context, folder.work, prepared.gates);
    if (prepared.commit === prepared.base) await requireDependencies(context, step);
    await noteSetUpFiles(folder, checkoutAt(context, folder.work));
    return prepared;
  });
}
