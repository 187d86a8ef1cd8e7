// Where a folder cannot be hidden, a change that names a new file in it is refused instead.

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

/** What a change says of paths. Code may put one together from pieces, so each name counts by itself. */
export interface Mentions {
  /** The added lines have this file name in a path or in quotes: whole, or its start, as in `"memo-" + key`. */
  has(name: string): boolean;
  /** The lines that were there before have it too. */
  had(name: string): boolean;
  hasFolder(path: string): boolean;
  hasVariable(name: string): boolean;
  /** They may lead out of the checkout, or to the user's home. */
  leadsUp: boolean;
  leadsHome: boolean;
}

const NAME = /(?<=["'`/])[\w.@-]+/g;
const UP = /(?<!\.)\.\.(?!\.)|\.parent|pardir|\bdir(name)?\(.*(cwd|getwd|dirname)/i;
const HOME = /~|home|XDG_|user_?(cache|config|data)/i;

function namer(text: string): (name: string) => boolean {
  const names = new Set(text.match(NAME));
  const starts = [...names].filter((name) => name.length >= SHORTEST_START && /\w[-_.]$/.test(name));
  return (name) => names.has(name) || starts.some((start) => name.startsWith(start));
}

export function mentionsIn(diff: string): Mentions {
  const lines = diff.split('\n').filter((line) => !/^(\+\+\+|---) ("?[ab]\/|\/dev\/null)/.test(line));
  const added = lines.filter((line) => line.startsWith('+')).join('\n');
  const has = namer(added);
  return {
    has,
    had: namer(lines.filter((line) => /^[- ]/.test(line)).join('\n')),
    hasFolder: (path) => path.split('/').filter(Boolean).every(has),
    hasVariable: (name) => added.includes(name),
    leadsUp: UP.test(added),
    leadsHome: HOME.test(added),
  };
}
