// A check is no run, but it takes a run's steps, and so has a run's context over folders of its own.
import { mkdirSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Git } from '../../adapters/git/git.js';
import { withOwnObjects } from '../../adapters/git/present-tree.js';
import { closeJobs } from '../../adapters/jobs/index.js';
import type { RunRequest } from '../../domain/run/request.js';
import { foldersOf } from '../../domain/run/settings.js';
import { redactor, sparingPaths } from '../../domain/text/secrets.js';
import { copiedFiles } from '../../project/copies.js';
import { type CheckPlace, type CheckTerms, projectFileOf } from '../../runs/check-places.js';
import { folderAt } from '../../runs/folder.js';
import type { Environment } from '../../system/environment.js';
import { namesIn, writeAtomically } from '../../system/files.js';
import { hasRealParents } from '../../system/links.js';
import { removeAll } from '../../system/remove.js';
import type { RunContext } from '../run/context.js';
import { secretsOfRun } from '../run/secrets.js';

export interface CheckRequest {
  /** The top of the checkout whose files are checked. */
  top: string;
  place: CheckPlace;
  terms: CheckTerms;
  env: Environment;
  /** The home's key, to be masked. */
  key: string;
}

/** A check that ended while this one waited keeps its results, since its caller has had no time to look at them. */
export async function clearEarlier({ results }: CheckPlace, askedAt: number): Promise<void> {
  for (const dir of namesIn(results).map((name) => join(results, name))) {
    const hasJustEnded = statSync(dir).mtimeMs > askedAt;
    // One that was killed may have a job that is still ending.
    await closeJobs(join(dir, 'jobs'));
    if (!hasJustEnded) await removeAll(dir);
  }
}

export async function openCheck({ top, place, terms, env, key }: CheckRequest, cancelled: AbortSignal) {
  const { dir, results, homeDir } = place;
  const { settings } = terms;
  const projectDir = join(top, foldersOf(settings).project);
  mkdirSync(results, { recursive: true, mode: 0o700 });
  writeAtomically(projectFileOf(place), projectDir);
  const ownDir = mkdtempSync(join(results, 'check-'));
  const { gates, stores } = folderAt({ dir: homeDir }, dir);
  const pictures = join(ownDir, 'pictures');
  const folder = { ...folderAt({ dir: homeDir }, ownDir), dir, gates, work: gates, stores, attachments: pictures };
  mkdirSync(pictures);
  const id = basename(ownDir);
  const request: RunRequest = {
    id,
    key: id,
    title: id,
    project: { dir: projectDir, id },
    settings,
    host: '',
    searchable: false,
  };
  const secrets = secretsOfRun({ key }, request, folder, env);
  const repository = await withOwnObjects(new Git(top, env), join(dir, 'objects'));
  const redact = sparingPaths(dir, sparingPaths(results, redactor(secrets)));
  const context: RunContext = { request, folder, env, secrets, redact, repository, cancelled, isTethered: true };
  return { context, ownDir };
}

/** The checkout stays for the next check, but without the `copy` files, which hold secrets. */
export async function closeCheck({ folder, repository, request }: RunContext, ownDir: string): Promise<void> {
  await closeJobs(folder.jobs);
  for (const path of copiedFiles(repository.dir, request.settings.copy))
    if (hasRealParents(folder.gates, path)) rmSync(join(folder.gates, path), { force: true, recursive: true });
  writeAtomically(join(ownDir, 'ended'), '');
}
