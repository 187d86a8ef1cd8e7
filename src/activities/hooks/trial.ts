import { type GateReport, type GateRun, redRuns } from '../../domain/evidence/gate.js';
import { Blocked, UserError } from '../../domain/text/problems.js';
import { exclusive } from '../../system/exclusive.js';
import { readRecord, writeAtomically } from '../../system/files.js';
import type { RunContext } from '../run/context.js';
import { hookedMessage } from './message.js';
import { tryPreCommit } from './pre-commit.js';
import { usersHooks } from './stage.js';

/** A shell's codes for a program that cannot be run, the pre-commit framework's words for its own failure, and a hook that needs a terminal. */
const CANNOT_RUN = [126, 127];
const BROKEN =
  /An (unexpected )?error has occurred|`pre-commit` not found|No \.pre-commit-config\.yaml file|\/dev\/tty/;
const FIX = 'set `hooks: false` in .autoresearch/config.yaml';

const refusalOfBase = ({ folder }: RunContext) => folder.evidence('hook-on-base');

/** Tries the user's hooks on the base, so that one which no change could satisfy is found before anything is paid. */
export async function requireWorkingHooks(
  context: RunContext,
  step: string,
  base: string,
  message: () => Promise<string>,
) {
  const { folder, repository, request } = context;
  const hooks = usersHooks(context);
  if (!hooks || Object.values(hooks.commands).flat().length === 0) return;
  await hookedMessage(context, { base, tree: await repository.treeOf(base) }, [await message()]);
  if (!request.settings.hardGate || hooks.commands['pre-commit'].length === 0) return;
  const { run } = await exclusive(folder.gates, () =>
    tryPreCommit(context, hooks, { step: `${step}-hook`, base, commit: base }),
  );
  if (!run || run.passed) return;
  writeAtomically(refusalOfBase(context), JSON.stringify(run.output));
  if (!(CANNOT_RUN.includes(run.exitCode ?? 0) || BROKEN.test(run.output))) return;
  throw new UserError({
    cause: `Your pre-commit hook cannot run in a fresh checkout:\n${run.output}\n`,
    fix: `Install what it needs, or ${FIX}.`,
  });
}

/** A hook that alone refuses the change, and in the very words that it had for no change, is not looking at it. */
export function requireMendableRefusal(context: RunContext, run: GateRun | null, report: GateReport): void {
  const isAlone = run?.passed === false && redRuns(report).length === 1 && report.objections.length === 0;
  if (!isAlone || !run.output.trim() || run.output !== readRecord<string>(refusalOfBase(context))) return;
  throw new Blocked({
    cause: `Your pre-commit hook refuses the change just as it refuses the base:\n${run.output}\n`,
    fix: `Settle that, or ${FIX}; then go on with -c.`,
  });
}
