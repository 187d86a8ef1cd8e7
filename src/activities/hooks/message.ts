import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { commitTree, FIXED_TIME } from '../../adapters/git/commits.js';
import { changedFiles } from '../../adapters/git/diffs.js';
import { hookScript } from '../../adapters/git/hooks.js';
import { wordingsOf } from '../../domain/delivery/commit-message.js';
import { UserError } from '../../domain/text/problems.js';
import { digest } from '../../system/digest.js';
import { exclusive } from '../../system/exclusive.js';
import { readIfPresent, readRecord, remembered, writeAtomically } from '../../system/files.js';
import { type RunContext, workspaceOf } from '../run/context.js';
import { excerptOf, runCommands } from '../workspace/commands.js';
import { stage, usersHooks, withBaseHookFiles } from './stage.js';

const FILE = '.git/COMMIT_EDITMSG';

const recordOf = ({ folder }: RunContext, tree: string) => folder.evidence(`message-${tree}`);

/** What the hooks made of the message for a tree. */
export const lastHookedMessage = (context: RunContext, tree: string) => readRecord<string>(recordOf(context, tree));

/** The first of `messages` that the user's prepare-commit-msg and commit-msg hooks take, as they leave it. No agent could mend their refusal. */
export async function hookedMessage(
  context: RunContext,
  { base, tree }: { base: string; tree: string },
  messages: [string, ...string[]],
) {
  const [message] = messages;
  const { folder, repository } = context;
  const hooks = usersHooks(context);
  const { 'prepare-commit-msg': prepare = [], 'commit-msg': check = [] } = hooks?.commands ?? {};
  if (!hooks || prepare.length + check.length === 0) return message;
  const script = `${hookScript(prepare, [FILE, 'message'])} && ${hookScript(check, [FILE])}`;
  const attempt = (wording: string) => {
    const step = `message-${digest(JSON.stringify([base, tree, wording]))}`;
    return remembered(folder.evidence(step), async () => {
      const commit = await commitTree(repository, {
        tree,
        parents: [base],
        message,
        by: workspaceOf(context).identity,
        at: FIXED_TIME,
      });
      const changed = await changedFiles(repository, base, commit);
      await stage(context, hooks, step, await withBaseHookFiles(context, hooks, { base, commit }, changed));
      const write = () => {
        writeAtomically(join(folder.gates, FILE), `${wording}\n`);
        return {};
      };
      const job = { step, dir: folder.gates, commands: { 'commit-msg': script }, isLenient: true, prepare: write };
      const [run] = await runCommands(context, job);
      // A link could lead to a file that the sandbox hid from the hook.
      const isPlain = lstatSync(join(folder.gates, FILE), { throwIfNoEntry: false })?.isFile();
      const accepted = run?.exitCode === 0 && isPlain ? readIfPresent(join(folder.gates, FILE))?.trim() : null;
      return { accepted, output: run ? excerptOf(run) : '' };
    });
  };
  return exclusive(folder.gates, async () => {
    const refusals = [];
    for (const wording of new Set(messages.flatMap(wordingsOf))) {
      const { accepted, output } = await attempt(wording);
      refusals.push(output);
      if (!accepted) continue;
      writeAtomically(recordOf(context, tree), JSON.stringify(accepted));
      return accepted;
    }
    throw new UserError({
      cause: `Your commit-msg or prepare-commit-msg hook refuses "${message.split('\n')[0]}":\n${refusals[0]}\n`,
      fix: "Word the issue's title as it asks, add what else it wants in a prepare-commit-msg hook, or set `hooks: false` in .autoresearch/config.yaml.",
    });
  });
}
