// What set-up has made lies on a shelf between jobs. It is moved into the checkout for each, and taken back only as it was.
import { existsSync, lstatSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { realPath } from '../../adapters/sandbox/rules.js';
import { shelfOf } from '../../runs/checkouts.js';
import { namesIn, readRecord, writeAtomically } from '../../system/files.js';
import { additionsTo, type Inventory, takeInventory } from '../../system/inventory.js';
import { removeAll } from '../../system/remove.js';

/** Enough for the packages, and the builds of the baseline, the best and the changes in hand. */
const MOST_PARCELS = 8;

/** Files that go together. Each step renames its folder last, so a kill leaves it whole or not there at all. */
export class Parcel {
  private readonly dir: string;

  constructor(
    private readonly checkout: string,
    name: string,
  ) {
    this.dir = join(shelfOf(checkout), name);
  }

  private at(name: 'roots' | 'inventory' | 'shelved' | 'moving' | 'lent'): string {
    return join(this.dir, name);
  }

  get roots(): string[] {
    return readRecord<string[]>(this.at('roots')) ?? [];
  }

  /** A job or a commit may have put a link to the user's own folder on the way. Folders that are missing do no harm. */
  private hasNoLinkAbove(root: string): boolean {
    return realPath(dirname(join(this.checkout, root))) === dirname(join(realPath(this.checkout), root));
  }

  /** Makes it of these paths of the checkout, as they are now. */
  async pack(roots: string[]): Promise<void> {
    await removeAll(this.dir);
    mkdirSync(this.at('moving'), { recursive: true });
    writeAtomically(this.at('roots'), JSON.stringify(roots));
    writeAtomically(this.at('inventory'), JSON.stringify(await takeInventory(this.checkout, roots)));
    renameSync(this.at('moving'), this.at('lent'));
  }

  /** Moves it into the checkout, if it is on the shelf and fits. */
  lend(): boolean {
    const { roots, checkout } = this;
    const isFree = (root: string) =>
      this.hasNoLinkAbove(root) && !lstatSync(join(checkout, root), { throwIfNoEntry: false });
    if (!existsSync(this.at('shelved')) || !roots.every(isFree)) return false;
    renameSync(this.at('shelved'), this.at('moving'));
    for (const [index, root] of roots.entries()) {
      mkdirSync(dirname(join(checkout, root)), { recursive: true });
      renameSync(join(this.at('moving'), String(index)), join(checkout, root));
    }
    renameSync(this.at('moving'), this.at('lent'));
    return true;
  }

  /** Moves it back to the shelf, without the files that a job has added. It is dropped if a job has altered any. */
  async takeBack(): Promise<void> {
    if (!existsSync(this.at('lent'))) return;
    renameSync(this.at('lent'), this.at('moving'));
    const { roots, checkout } = this;
    const inventory = readRecord<Inventory>(this.at('inventory')) ?? [];
    const added = roots.every((root) => this.hasNoLinkAbove(root)) && (await additionsTo(checkout, roots, inventory));
    if (!added) return rmSync(this.dir, { recursive: true });
    await removeAll(...added);
    for (const [index, root] of roots.entries())
      renameSync(join(checkout, root), join(this.at('moving'), String(index)));
    renameSync(this.at('moving'), this.at('shelved'));
  }
}

/** Takes back all that is lent, and drops the parcels that have gone unused for longest. */
export async function restock(checkout: string): Promise<void> {
  const shelf = shelfOf(checkout);
  for (const name of namesIn(shelf)) await new Parcel(checkout, name).takeBack();
  const parcels = namesIn(shelf).map((name) => join(shelf, name));
  await removeAll(...parcels.sort((a, b) => lstatSync(b).mtimeMs - lstatSync(a).mtimeMs).slice(MOST_PARCELS));
}
