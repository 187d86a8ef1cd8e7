// A run's two checkouts, and what is kept beside them.
import { existsSync } from 'node:fs';
import { Checkout } from '../adapters/git/checkout.js';
import { type Identity, identityOf } from '../adapters/git/commits.js';
import type { Git } from '../adapters/git/git.js';
import { type Lender, readLender } from '../adapters/git/lender.js';
import { readRecord, remembered, writeAtomically } from '../system/files.js';
import type { RunFolder } from './folder.js';
import { veilOf } from './hidden.js';

/** What is read of the user's repository when a run begins. */
export interface Borrowed {
  lender: Lender;
  identity: Identity;
}

export const stateDirOf = (checkout: string) => `${checkout}.state`;
/** Where set-up's files lie while no job has them. */
export const shelfOf = (checkout: string) => `${checkout}.shelf`;
/** The ignored files that set-up has made in the agents' checkout. */
const setUpFilesOf = ({ work }: RunFolder) => `${stateDirOf(work)}/set-up.json`;

export function borrow(folder: RunFolder, repository: Git): Promise<Borrowed> {
  return remembered(folder.lender, async () => {
    const [lender, identity] = await Promise.all([readLender(repository), identityOf(repository)]);
    if (!existsSync(folder.excludes)) writeAtomically(folder.excludes, lender.ignores);
    return { lender, identity };
  });
}

export function openCheckout(folder: RunFolder, source: Git, borrowed: Borrowed, dir: string): Checkout {
  const places = { dir, stateDir: stateDirOf(dir), excludesFile: folder.excludes, storesDir: folder.stores };
  return new Checkout({ ...borrowed, ...places, source, veil: dir === folder.gates ? null : veilOf(folder) });
}

export async function noteSetUpFiles(folder: RunFolder, work: Checkout): Promise<void> {
  if (!work.isUntouched) await remembered(setUpFilesOf(folder), () => work.ignored());
}

export const setUpFiles = (folder: RunFolder) => readRecord<string[]>(setUpFilesOf(folder)) ?? [];
