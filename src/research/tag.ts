import * as z from 'zod';
import { slug } from '../domain/text/text.js';
import { digest } from '../system/digest.js';
import type { Sheet } from './sheet.js';

/** These would be the branch of another experiment's kept commits, or of an issue. */
const TAKEN = /-best$|^issue-\d/;

const tag = z
  .string()
  .toLowerCase()
  .regex(/^(?=.{1,60}$)[a-z0-9]+(?:-[a-z0-9]+)*$/, { error: 'up to 60 letters, digits and hyphens, such as fast-sort' })
  .refine((name) => !TAKEN.test(name), { error: 'a name that neither ends in -best nor starts with issue-<number>' });

/** `names` are the title, the folder and the metric. The same file always gets the same tag, which is how `-c` finds its run. */
export function readTag(sheet: Sheet, names: string[]): string {
  const usable = names
    .map((name) =>
      name
        .normalize('NFKD')
        .replace(/\p{M}/gu, '')
        .replace(/^[\s*]*(?:research|experiment|研究|实验)\s*(?::|$)/i, ''),
    )
    .filter((name) => /[\p{L}\p{N}]/u.test(name));
  const stem = (usable.map(slug).find(Boolean) ?? 'experiment').slice(0, 40).replace(/-$/, '');
  const [source = ''] = usable;
  const letters = source.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  // A slug drops Chinese and the end of a long title; the hash keeps such titles apart.
  const isWhole = letters === stem.replaceAll('-', '') && !TAKEN.test(stem);
  const hash = digest(letters, 6);
  return sheet.one('tag', tag) ?? (isWhole ? stem : `${stem.replace(/^issue-/, 'issue')}-${hash}`);
}
