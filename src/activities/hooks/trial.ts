import { UserError } from '../../domain/text/problems.js';
import { exclusive } from '../../system/exclusive.js';
import type { RunContext } from '../run/context.js';
import { hookedMessage } from './message.js';
import { tryPreCommit } from './pre-commit.js';
import { usersHooks } from './stage.js';

/** A shell's codes for a program that cannot be run, and the pre-commit framework's words for its own failure. */
const CANNOT_RUN = [126, 127];
const BROKEN = /An (unexpected )?error has occurred|`pre-commit` not found|No \.pre-commit-config\.yaml file/;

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
  await hookedMessage(context, { base, tree: await repository.treeOf(base) }, await message());
  if (!request.settings.hardGate || hooks.commands['pre-commit'].length === 0) return;
  const { run } = await exclusive(folder.gates, () =>
    tryPreCommit(context, hooks, { step: `${step}-hook`, base, commit: base }),
  );
  if (!run || run.passed || !(CANNOT_RUN.includes(run.exitCode ?? 0) || BROKEN.test(run.output))) return;
  throw new UserError({
    cause: `Your pre-commit hook cannot run in a fresh checkout:\n${run.output}\n`,
    fix: 'Install what it needs, or set `hooks: false` in .autoresearch/config.yaml.',
  });
}
