import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin } from '../../domain/text/folders.js';
import { isUploadPath } from '../../domain/ui/flow.js';
import { hasRealParents } from '../../system/links.js';
import type { Tour } from './protocol.js';

export class MissingFile extends Error {}

/** The file that `upload` names, from the app's folder or else from the checkout's top. */
export function fileToUpload({ checkout, folder, copies }: Tour['files'], written: string): string {
  const refusal = (why: string) =>
    new Error(`${written} cannot be uploaded: ${why}. Use a plain file of the repository.`);
  if (!isUploadPath(written)) throw refusal('it is outside the checkout, or a part of its path starts with a dot');
  for (const path of [join(folder, written), join(written)]) {
    // In lower case, as some file systems know none.
    if (copies.some((copy) => isWithin(copy.toLowerCase(), path.toLowerCase()))) throw refusal('it is a `copy` file');
    if (!existsSync(join(checkout, path))) continue;
    if (!lstatSync(join(checkout, path)).isFile() || !hasRealParents(checkout, path))
      throw refusal('it is a folder or a link, or lies behind a link');
    return join(checkout, path);
  }
  throw new MissingFile(`there is no file ${written} in the checkout.`);
}
