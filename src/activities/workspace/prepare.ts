import { existsSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { loadLibrary } from '../../adapters/agents/prompt-library.js';
import { LOG_FILES } from '../../adapters/experiment-log/index.js';
import { identityOf } from '../../adapters/git/commits.js';
import { addWorktree, branchInUse, detachWorktree, holderOf, resetWorktree } from '../../adapters/git/worktree.js';
import { keepSupervisor } from '../../adapters/jobs/launch.js';
import type { Gates } from '../../domain/evidence/gate.js';
import { UserError } from '../../domain/text/problems.js';
import { excerpt } from '../../domain/text/text.js';
import { copyInto } from '../../project/copies.js';
import { detectProject } from '../../project/index.js';
import { missingTools } from '../../project/tools.js';
import { exclusive } from '../../system/exclusive.js';
import { readIfPresent, writeAtomically } from '../../system/files.js';
import { frozen, gitIn, jobEnv, type RunContext, type Workspace } from '../run/context.js';
import { ensureSetUp, setupCommand, writeExcludes } from './checkouts.js';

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

/** Pathspecs that leave out what runs themselves write in the user's checkout. */
const NOT_OURS = [':!.autoresearch', ...[...LOG_FILES, 'research.md'].map((name) => `:(exclude,glob)**/${name}`)];

export function keptRef({ request }: RunContext, name: string): string {
  return `refs/autoresearch/${request.key}/${name}`;
}

/** A gate whose tool is not installed would be red whatever the agents wrote. */
export function requireTools(context: RunContext, dir: string, gates: Gates): void {
  const problems = missingTools(gates, jobEnv(context, dir).PATH);
  if (problems.length > 0) throw new UserError(...problems);
}

/** Frees the branch from an earlier run's worktree, and keeps its old tip. */
async function takeBranch(context: RunContext, { branch, commit }: Start): Promise<void> {
  const { repository, folder } = context;
  const tip = await repository.commitOf(`refs/heads/${branch}`);
  if (!tip) return;
  const holder = await holderOf(repository, branch);
  if (holder && !holder.startsWith(dirname(folder.dir) + sep)) throw new UserError(branchInUse(branch, holder));
  if (holder && existsSync(holder)) await detachWorktree(gitIn(context, holder));
  if (tip !== commit) await repository.setRefs({ [keptRef(context, 'previous-tip')]: tip });
}

async function globalExcludesOf({ repository, env }: RunContext): Promise<string> {
  const configured = await repository.ask(['config', '--path', 'core.excludesFile']);
  const usual = join(env.XDG_CONFIG_HOME ?? join(env.HOME ?? '/', '.config'), 'git', 'ignore');
  return readIfPresent(configured || usual) ?? '';
}

async function createWorkspace(context: RunContext, start: Start): Promise<void> {
  const { folder, repository, request, env } = context;
  const [identity, globalExcludes, uncommitted] = await Promise.all([
    identityOf(repository),
    globalExcludesOf(context),
    repository.ask(['--no-optional-locks', 'status', '--porcelain', '--', ...NOT_OURS]),
    takeBranch(context, start),
    addWorktree(repository, folder.work, start.commit),
    addWorktree(repository, folder.gates, start.base),
  ]);
  const [tree] = await Promise.all([
    repository.treeOf(start.commit),
    resetWorktree(gitIn(context, folder.work), start.commit, start.branch),
    // Otherwise the agents' worktree shows the base too, and this one can be filled later.
    start.commit !== start.base && resetWorktree(gitIn(context, folder.gates), start.base, null),
  ]);
  const project = detectProject(folder.work, env);
  writeExcludes(context, project, globalExcludes);
  const missing = copyInto(folder.work, request.project.dir, request.settings.copy);

  const { agents, hardGate } = request.settings;
  const atBase = () => (start.commit === start.base ? project : detectProject(folder.gates, env));
  const gates = hardGate ? (request.settings.gates ?? atBase().gates) : {};
  const library = loadLibrary(request.project.dir, agents, project.languages[0]);
  const needsSetup = setupCommand(context, folder.work, project) !== null;
  const notes = missing.map((path) => `${path} is listed under copy, but does not exist.`);
  if (uncommitted) notes.push('The checkout had uncommitted changes. They were not part of the run.');
  const workspace: Workspace = { branch: start.branch, base: start.base, gates, library, identity, globalExcludes };
  const prepared: Prepared = { ...start, tree, gates, needsSetup, notes };
  writeAtomically(folder.workspace, JSON.stringify({ ...workspace, prepared }));
}

/** Makes both checkouts, freezes gates and prompts, and sets up the agents' worktree. */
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
    const failed = await ensureSetUp(context, folder.work, detectProject(folder.work, context.env), step);
    // On a continued branch, an agent may have broken the set-up, and the next one can mend it.
    if (failed && prepared.commit === prepared.base) {
      throw new UserError({
        cause: `Setting up the worktree failed: \`${failed.command}\`\n${excerpt(failed.output.trim(), 1500)}\n`,
        fix: 'Make that work in a fresh clone, or set `setup` in .autoresearch/config.yaml.',
      });
    }
    if (!failed) requireTools(context, folder.work, prepared.gates);
    return prepared;
  });
}
