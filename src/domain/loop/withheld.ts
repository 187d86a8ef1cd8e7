/** An edit to a protected file. It is in no checkout and on no branch until the owner lets it through. */
export interface Withheld {
  path: string;
  /** Makes the edit, on top of its parent. */
  commit: string;
  /** The blob that the edit leaves; null for a deletion. */
  hash: string | null;
}

export function isSameEdit(a: Withheld, b: Withheld): boolean {
  return a.path === b.path && a.hash === b.hash;
}

/** A later edit of a file takes the place of an earlier one. */
export function withEdits(earlier: Withheld[], later: Withheld[]): Withheld[] {
  return [...earlier.filter(({ path }) => !later.some((edit) => edit.path === path)), ...later];
}
