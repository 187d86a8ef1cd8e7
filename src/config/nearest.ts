import { distance } from 'fastest-levenshtein';

const plain = (name: string) => name.toLowerCase().replace(/[\s_-]/g, '');

/** The name that was probably meant, if any is close. Case and separators count for nothing. */
export function nearest(written: string, names: string[]): string | undefined {
  const typed = plain(written);
  const [best] = names
    .map((name) => ({ name, edits: distance(typed, plain(name)) }))
    .filter(({ name, edits }) => edits <= Math.max(2, typed.length / 3) || typed.startsWith(plain(name)))
    .sort((a, b) => a.edits - b.edits);
  return best?.name;
}
