// From the files as they are to a checkout of them.
import { appendFileSync, existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { emptyBase } from '../../adapters/git/commits.js';
import { changedFiles } from '../../adapters/git/diffs.js';
import { commitPresentTree } from '../../adapters/git/present-tree.js';
import { realPath } from '../../adapters/sandbox/rules.js';
import { foldersOf } from '../../domain/run/settings.js';
import { isWithin } from '../../domain/text/folders.js';
import { oneLine } from '../../domain/text/text.js';
import { interpretersOf } from '../../project/environment.js';
import type { CheckTerms } from '../../runs/check-places.js';
import { borrow, stateDirOf } from '../../runs/checkouts.js';
import { isOurs } from '../../runs/settings.js';
import { readRecord, writeAtomically } from '../../system/files.js';
import { removeAll } from '../../system/remove.js';
import { checkoutAt, projectIn, type RunContext, type Workspace } from '../run/context.js';
import { forgetSetUp, resetGatesCheckout, writeExcludes } from '../workspace/checkouts.js';
import { reachProjects } from '../workspace/reach.js';

export interface Trees {
  commit: string;
  /** The same as `commit` where nothing has changed. */
  base: string;
}

const MOST_LEFT_OUT = 5;

/** What an earlier check has built or installed must not hide a fault in the settings of this one. */
async function dropStale(context: RunContext): Promise<void> {
  const { folder, repository, request } = context;
  const { gates, copy, sandbox } = request.settings;
  const interpreters = interpretersOf(repository.dir, foldersOf(request.settings).work, context.env);
  const [file, now] = [
    join(folder.dir, 'settings.json'),
    { gates: JSON.stringify(gates), setUp: JSON.stringify([copy, sandbox, interpreters]) },
  ];
  const before = readRecord<typeof now>(file);
  const { commit } = checkoutAt(context, folder.gates);
  // git may have pruned it since, or the path may now hold another repository.
  const isLost = commit !== null && (await repository.ask(['ls-tree', '-rd', commit])) === null;
  if (isLost || before?.gates !== now.gates || before.setUp !== now.setUp) await removeAll(stateDirOf(folder.gates));
  if (before?.setUp !== now.setUp) {
    forgetSetUp(folder.gates);
    await removeAll(folder.gates);
  }
  writeAtomically(file, JSON.stringify(now));
}

export async function prepareCheck(context: RunContext, terms: CheckTerms, scratchDir: string) {
  const { folder, repository, request } = context;
  const [{ identity }, found] = await Promise.all([borrow(folder, repository), repository.commitOf('HEAD')]);
  await dropStale(context);
  const head = found ?? (await emptyBase(repository));
  const home = realPath(folder.homeDir);
  if (isWithin(repository.dir, home)) appendFileSync(folder.excludes, `\n/${relative(repository.dir, home)}/\n`);
  writeExcludes(context, projectIn(context, repository.dir));
  const taking = { head, by: identity, scratchDir, excludesFile: folder.excludes };
  const { commit, leftOut } = await commitPresentTree(repository, taking);
  const base = terms.base ?? head;
  const changed = (await changedFiles(repository, base, commit)).filter(({ path }) => !isOurs(path));

  // The last check took the `copy` files away, even if it ran no job.
  await checkoutAt(context, folder.gates).handOver();
  await resetGatesCheckout(context, commit);
  const project = projectIn(context, folder.gates);
  const gates = { ...(request.settings.gates ?? project.gates), ...terms.gates };
  const workspace = { base, gates, identity, reached: terms.reached, projectFolder: project.folder };
  writeAtomically(folder.workspace, JSON.stringify(workspace satisfies Omit<Workspace, 'branch' | 'library'>));
  await reachProjects(context, base, changed);

  const missing = request.settings.copy.filter((path) => !existsSync(join(repository.dir, path)));
  const notes = [
    ...missing.map((path) => `${path} is listed under copy, but does not exist.`),
    ...leftOut.slice(0, MOST_LEFT_OUT).map((why) => `Left out of the check: ${oneLine(why, 300)}`),
  ];
  const trees: Trees = { commit, base: changed.length > 0 ? base : commit };
  return { trees, base, notes };
}
