// Where an experiment's hidden files, and what they scored, can be read outside a job's own checkout.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { partsOf } from '../../adapters/git/extent.js';
import { isExperiment } from '../../domain/experiment/lab.js';
import { folderOf } from '../../domain/text/folders.js';
import { stateDirOf } from '../../runs/checkouts.js';
import type { Confined } from '../../runs/confinement.js';
import { hiddenIn, hiddenOnDisk, logsOf, veilOf } from '../../runs/hidden.js';
import { borrowedOf, type RunContext } from './context.js';

/** Each is a mount, which takes time, and bubblewrap takes only so many. */
const MOST_PATHS = 200;

/** Of the user's checkout only the hidden files go, since an agent's script or tools may lie beside them. */
export async function blindSpotsOf(context: RunContext, checkout: string, jobDir: string): Promise<Confined['blind']> {
  const { folder, repository, request } = context;
  const hidden = hiddenIn(folder);
  if (!hidden || !isExperiment(request)) return null;
  const { common, worktrees, stores } = partsOf(borrowedOf(context).lender);
  const files = [...new Set([...hidden.paths, ...(await hiddenOnDisk(repository, hidden))])];
  const fewer = files.length > MOST_PATHS ? [...new Set(files.map((path) => folderOf(path) || path))] : files;
  const paths = [...fewer, ...logsOf(request.research)];
  const needsObjects = !veilOf(folder) || (checkout === folder.gates && hidden.readsHistory);
  const objects = [
    ...stores.flatMap((store) => [store, join(dirname(store), 'lfs')]),
    ...fewer.map((path) => join(common, 'modules', path)),
  ];
  const inWorktrees = [repository.dir, ...worktrees].flatMap((dir) => paths.map((path) => join(dir, path)));
  return {
    unreadable: [...inWorktrees, ...(needsObjects ? [] : objects)].filter((path) => existsSync(path)),
    readable: [checkout, stateDirOf(checkout), jobDir, folder.attachments, folder.shown, folder.stores],
  };
}
