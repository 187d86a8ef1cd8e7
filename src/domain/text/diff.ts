// Reads git's unified diffs.

export interface Patch {
  path: string;
  text: string;
}

export interface AddedLine {
  path: string;
  number: number;
  text: string;
}

/** The start of a hunk, or one of its lines. */
const PART = /(?<=\n)(?:@@ \S+ \+(\d+)|([-+ ])([^\n]*))/g;

/** One for each file. A path that git has quoted keeps its escapes. */
export function patchesOf(diff: string): Patch[] {
  const texts = diff.split(/\n(?=diff --git )/).filter(Boolean);
  return texts.map((text) => {
    const names = (/^diff --git ([^\n]*)/.exec(text)?.[1] ?? '').replaceAll('"', '');
    const renamed = /\nrename to "?([^\n]*?)"?(\n|$)/.exec(text)?.[1];
    return { path: renamed ?? names.slice((names.length + 1) / 2 + 'b/'.length), text };
  });
}

/**
 * The added lines in which `find` finds something. What a removed line had too has only moved, and is not new.
 */
export function newLines(patches: Patch[], find: (line: string) => string | null): AddedLine[] {
  const added: (AddedLine & { found: string })[] = [];
  const removed = new Map<string, number>();
  for (const { path, text: patch } of patches) {
    let number: number | null = null;
    for (const [, start, sign, text = ''] of patch.matchAll(PART)) {
      if (start) number = Number(start);
      if (number === null || !sign) continue;
      const found = sign === ' ' ? null : find(text);
      if (found !== null && sign === '+') added.push({ path, number, text: text.trim(), found });
      if (found !== null && sign === '-') removed.set(found, (removed.get(found) ?? 0) + 1);
      if (sign !== '-') number++;
    }
  }
  return added.filter(({ found }) => {
    const twins = removed.get(found) ?? 0;
    removed.set(found, twins - 1);
    return twins <= 0;
  });
}
