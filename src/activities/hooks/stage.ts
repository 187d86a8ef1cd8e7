// Hooks run in the gates' checkout, with the whole change staged on the base, and with the base's own hook files.

import { FIXED_TIME } from '../../adapters/git/commits.js';
import { type FileChange, readBlobs } from '../../adapters/git/diffs.js';
import { HOOK_NAMES, type Hooks, hooksOf, installHooks } from '../../adapters/git/hooks.js';
import type { Edit } from '../../adapters/git/overlay.js';
import { hasJob } from '../../adapters/jobs/index.js';
import {
  HOOK_MANAGERS,
  hookKeysOf,
  isHookSetting,
  valuesIn,
  withBaseHooks,
} from '../../domain/evidence/exam/hook-files.js';
import { isTestPath } from '../../domain/evidence/exam/paths.js';
import { isWithin } from '../../domain/text/folders.js';
import { removeLinksOut } from '../../system/links.js';
import { reachAt } from '../evidence/exam.js';
import { borrowedOf, type RunContext, workspaceOf } from '../run/context.js';
import { readyGatesCheckout } from '../workspace/checkouts.js';
import { commitOnto } from '../workspace/commits.js';

export interface Staged {
  base: string;
  commit: string;
  /** The paths that hold the base's version. */
  restored: string[];
}

/** A hook may run the product itself, which is the change's to make. */
const PRODUCT = /^((apps|packages)\/[^/]+\/)?(src|lib)\//;
const SHELL_SCRIPT = /\.(ba)?sh$/;

export function usersHooks(context: RunContext): Hooks | null {
  if (context.request.settings.hooks === false) return null;
  return hooksOf(context.repository.dir, borrowedOf(context).lender);
}

async function baseVersions({ repository }: RunContext, hooks: Hooks, base: string, changed: FileChange[]) {
  const read = async (paths: string[]) => [
    ...(
      await readBlobs(
        repository,
        paths.map((path) => `${base}:${path}`),
      )
    ).values(),
  ];
  const linked = hooks.linked.map(([, path]) => path);
  const scripts = await read([...linked, ...(hooks.inTree ? HOOK_NAMES.map((name) => `${hooks.inTree}/${name}`) : [])]);
  const [manifest = null] = await read(['package.json']);
  const settings = [...(await read(HOOK_MANAGERS)), hookKeysOf(manifest)];
  const reach = await reachAt(repository, base, [...hooks.texts, ...scripts, ...settings.flatMap(valuesIn)]);
  const edits: Edit[] = [];
  for (const { path, before, after } of changed) {
    const isHook =
      isHookSetting(path) || linked.includes(path) || (hooks.inTree !== null && isWithin(hooks.inTree, path));
    const isCalled = before && (reach.executes(path) || (reach.usesMake && /^(GNUm|[Mm])akefile$/.test(path)));
    if (isHook || (isCalled && (SHELL_SCRIPT.test(path) || !(isTestPath(path) || PRODUCT.test(path)))))
      edits.push({ path, ...before });
    else if (/(^|\/)package\.json$/.test(path) && after) {
      const texts = await readBlobs(repository, [after.id, before?.id ?? []].flat());
      const text = withBaseHooks(texts.get(after.id) ?? '', texts.get(before?.id) ?? '', reach);
      if (text) edits.push({ path, text });
    }
  }
  return edits;
}

export async function withBaseHookFiles(
  context: RunContext,
  hooks: Hooks,
  { base, commit }: { base: string; commit: string },
  changed: FileChange[],
): Promise<Staged> {
  const edits = await baseVersions(context, hooks, base, changed);
  if (edits.length === 0) return { base, commit, restored: [] };
  const staged = await commitOnto(context, commit, edits, { message: 'For the hooks alone', at: FIXED_TIME });
  return { base, commit: staged.commit, restored: edits.map(({ path }) => path) };
}

/** Readies the checkout for the job `step`. False where its set-up fails. The caller holds the checkout. */
export async function stage(
  context: RunContext,
  hooks: Hooks,
  step: string,
  { base, commit }: Staged,
): Promise<boolean> {
  const { folder, repository } = context;
  if (hasJob(folder.job(step))) return true;
  const failed = await readyGatesCheckout(context, step, commit, { branch: workspaceOf(context).branch, head: base });
  // Set-up has run the change's code, and the hooks are written outside the sandbox.
  for (const path of ['.git/hooks', '.git/config', hooks.copy?.to ?? []].flat()) removeLinksOut(folder.gates, path);
  await installHooks(repository, hooks, folder.gates);
  return failed === null;
}
