import { changedFiles, type FileChange } from '../../adapters/git/diffs.js';
import { type Hooks, hookScript } from '../../adapters/git/hooks.js';
import { snapshot } from '../../adapters/git/snapshot.js';
import { protectedMatcher } from '../../domain/evidence/exam/protected.js';
import type { GateRun } from '../../domain/evidence/gate.js';
import type { Snapshot } from '../../domain/loop/candidate.js';
import { isWithin } from '../../domain/text/folders.js';
import { isCopy } from '../../project/copies.js';
import { remembered } from '../../system/files.js';
import { checkoutAt, type RunContext } from '../run/context.js';
import { asGateRun } from '../workspace/commands.js';
import { commitOnto } from '../workspace/commits.js';
import { keptRef } from '../workspace/prepare.js';
import { keepApart, runInTurn } from '../workspace/turns.js';
import { type Staged, stage, usersHooks, withBaseHookFiles } from './stage.js';

interface Asked {
  step: string;
  base: string;
  commit: string;
}

export interface Hooked {
  /** Null where there is no hook, or the checkout could not be set up for it. */
  run: GateRun | null;
  reformatted?: Snapshot;
}

/** The pre-commit framework refuses a change that it has mended, and one fixer can make work for another. */
const MOST_TRIES = 3;

/** What the hook has staged, and what it has written into the change's own files. */
async function editsByHook(context: RunContext, hooks: Hooks, staged: Staged, changed: FileChange[]) {
  const { folder, repository, request } = context;
  const [own, isProtected] = [new Set(changed.map(({ path }) => path)), protectedMatcher(request.settings)];
  const isBarred = (path: string) =>
    staged.restored.includes(path) ||
    isCopy(path, request.settings.copy) ||
    (hooks.inTree !== null && isWithin(hooks.inTree, path));
  const { tree } = await snapshot(checkoutAt(context, folder.gates), staged.commit, {
    isNoise: (path, { isStaged }) => isBarred(path) || !(own.has(path) || (isStaged && !isProtected(path))),
    isUndone: () => false,
  });
  return (await changedFiles(repository, staged.commit, tree)).map(({ path, after }) => ({ path, ...after }));
}

export function tryPreCommit(context: RunContext, hooks: Hooks, asked: Asked, isAlone = false) {
  const { folder, repository } = context;
  const { step, base, commit } = asked;
  return remembered(folder.evidence(step), async (): Promise<Hooked & { hadCompany?: boolean }> => {
    const changed = await changedFiles(repository, base, commit);
    const staged = await withBaseHookFiles(context, hooks, asked, changed);
    if (!(await stage(context, hooks, step, staged))) return { run: null };
    const commands = { 'pre-commit': hookScript(hooks.commands['pre-commit'], []) };
    const { runs, hadCompany } = await runInTurn(
      context,
      { step, dir: folder.gates, commands, isLenient: true },
      isAlone,
    );
    const [run = null] = runs.map((ran) => asGateRun({ ...ran, command: "the repository's pre-commit hook" }));
    const edits = await editsByHook(context, hooks, staged, changed);
    if (edits.length === 0) return { run, hadCompany };
    const message = 'chore: by the pre-commit hook';
    const reformatted = await commitOnto(context, commit, edits, { message, at: Date.now() });
    await repository.setRefs({ [keptRef(context, step)]: reformatted.commit });
    return { run, reformatted, hadCompany };
  });
}

/** The user's pre-commit hook, as a gate over the whole change. The caller holds the gates' checkout. */
export async function runPreCommit(context: RunContext, asked: Asked, changed: FileChange[]): Promise<Hooked> {
  const hooks = context.request.settings.hardGate && changed.length > 0 ? usersHooks(context) : null;
  if (!hooks?.commands['pre-commit'].length) return { run: null };
  let [reformatted, isAlone]: [Snapshot | undefined, boolean] = [undefined, false];
  for (let count = 1; ; count++) {
    const next: Asked = { ...asked, ...reformatted, step: `${asked.step}-hook-${count}` };
    const tried = await tryPreCommit(context, hooks, next, isAlone);
    const { run } = tried;
    reformatted = tried.reformatted ?? reformatted;
    if (isAlone && run?.passed) keepApart(context);
    isAlone = !tried.reformatted && tried.hadCompany === true;
    if (run?.passed !== false || count === MOST_TRIES || !(tried.reformatted || isAlone)) return { run, reformatted };
  }
}
