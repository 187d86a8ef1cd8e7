// The checkout that evaluators and guards run in holds a commit's files, the `copy` files and what set-up makes of them.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../../adapters/git/checkout.js';
import { entriesOf } from '../../adapters/git/git.js';
import { submodulesAt } from '../../adapters/git/submodules.js';
import { awaitJob, hasJob } from '../../adapters/jobs/index.js';
import { isWithin } from '../../domain/text/folders.js';
import { isCopy } from '../../project/copies.js';
import { stateDirOf } from '../../runs/checkouts.js';
import { digest } from '../../system/digest.js';
import { namesIn, readIfPresent, writeAtomically } from '../../system/files.js';
import { removeAll } from '../../system/remove.js';
import { checkoutAt, projectIn, type RunContext } from '../run/context.js';
import { ensureSetUp, forgetSetUp, giveCopies, setupCommand, writeExcludes } from '../workspace/checkouts.js';
import type { CommandRun } from '../workspace/commands.js';
import { Parcel, restock } from './shelf.js';

/** These follow from the lockfiles. Whatever else set-up makes may follow from the source, and so is one commit's. */
const PACKAGES = /(^|\/)(node_modules|\.?venv|vendor|\.yarn|\.pnp\.[^/]+|\.pnpm-store|[^/]+\.egg-info)(\/|$)/;
const BYTECODE = /(^|\/)__pycache__$/;

/** git cleans and lists no submodule together with the checkout around it. */
async function withSubmodules(checkout: Checkout): Promise<Checkout[]> {
  const { dir, commit, plan } = checkout;
  const all = [checkout];
  if (!commit || !existsSync(join(dir, '.gitmodules'))) return all;
  for (const submodule of (await submodulesAt(plan.source, commit)).filter(({ isWanted }) => isWanted)) {
    const inner = await checkout.submodule(submodule);
    if (typeof inner !== 'string') all.push(...(await withSubmodules(inner)));
  }
  return all;
}

/** The untracked files and whole folders, ignored or not, less the `copy` files. */
async function madeIn(top: Checkout, copies: string[]): Promise<string[]> {
  const lessCopies = (path: string): string[] => {
    if (!isCopy(path, copies)) return [path];
    if (copies.some((copy) => isWithin(copy, path))) return [];
    return namesIn(join(top.dir, path)).flatMap((name) => lessCopies(`${path}/${name}`));
  };
  const lists = (await withSubmodules(top)).map(async ({ dir, git }) =>
    entriesOf(await git.run(['ls-files', '-z', '--others', '--directory'])).map((entry) =>
      join(dir, entry.replace(/\/$/, '')).slice(top.dir.length + 1),
    ),
  );
  return (await Promise.all(lists)).flat().flatMap(lessCopies);
}

async function strip(context: RunContext, checkout: Checkout, commit: string): Promise<void> {
  await restock(checkout.dir);
  await checkout.reset(commit);
  for (const each of await withSubmodules(checkout)) await each.removeOutput([]);
  await giveCopies(context, checkout.dir);
}

/** Returns the set-up if it failed. An attempt that finds its job begun leaves the files alone. */
export async function readyFreshCheckout(
  context: RunContext,
  step: string,
  commit: string,
): Promise<CommandRun | null> {
  const { folder, request } = context;
  if (hasJob(folder.job(step))) return null;
  const checkout = checkoutAt(context, folder.gates);
  const [setupJob, settingUp] = [folder.job(`${step}-setup`), join(stateDirOf(checkout.dir), 'setting-up')];
  // After a kill, another step may have had the checkout since this one's set-up began.
  const isSettingUp = hasJob(setupJob) && readIfPresent(settingUp) === step;
  if (!isSettingUp) {
    if (hasJob(setupJob)) await awaitJob(setupJob, context.cancelled).then(() => removeAll(setupJob));
    rmSync(settingUp, { force: true });
    await strip(context, checkout, commit);
  }
  const project = projectIn(context, checkout.dir);
  writeExcludes(context, project);
  const setup = setupCommand(context, project);
  if (!setup) return null;

  const parcel = (...key: string[]) => new Parcel(checkout.dir, digest(JSON.stringify([project.setupKey, setup, key])));
  const [packages, ofThisCommit, ofAnyCommit] = [parcel('packages'), parcel('build', commit), parcel('no build')];
  if (!isSettingUp && packages.lend() && (ofAnyCommit.lend() || ofThisCommit.lend())) return null;
  writeAtomically(settingUp, step);
  forgetSetUp(checkout.dir);
  const failed = await ensureSetUp(context, checkout.dir, project, step);
  if (failed) return failed;
  const made = (await madeIn(checkout, request.settings.copy)).filter((path) => !BYTECODE.test(path));
  const built = made.filter((path) => !PACKAGES.test(path));
  await packages.pack(made.filter((path) => PACKAGES.test(path)));
  await (built.length > 0 ? ofThisCommit : ofAnyCommit).pack(built);
  rmSync(settingUp);
  return null;
}
