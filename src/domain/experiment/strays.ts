// Where a shared folder cannot be hidden, a change that names a new file in it is refused instead.

/** Shorter starts of a name are too common to tell anything. */
const SHORTEST_START = 4;

export interface SharedFolder {
  /** Each way to write its path. */
  paths: string[];
  old: string[];
  fresh: string[];
}

/** The path of a fresh entry that the diff's added lines name: whole, by its start, or apart from its folder. */
export function strayNamedIn(diff: string, { paths, old, fresh }: SharedFolder): string | null {
  const added = diff.split('\n').filter((line) => line.startsWith('+'));
  const words = new Set(added.flatMap((line) => line.match(/[\w./@-]+/g) ?? []));
  for (const path of paths) {
    const written = [...words].filter((word) => word.startsWith(`${path}/`));
    const starts = written.map((word) => word.slice(path.length + 1).split('/')[0] ?? '');
    const isApart = words.has(path) || words.has(`${path}/`);
    const isStartOf = (name: string) => (start: string) =>
      start === name || (start.length >= SHORTEST_START && name.startsWith(start) && !old.includes(start));
    const stray = fresh.find((name) => starts.some(isStartOf(name)) || (isApart && words.has(name)));
    if (stray) return `${path}/${stray}`;
  }
  return null;
}
