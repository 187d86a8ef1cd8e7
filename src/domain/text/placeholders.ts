const MAX_ITEMS = 20;
const MAX_TEXT = 160;

/** Upper case alone, since "todo" is an ordinary word in many programs. */
const MARKER =
  /(?<![\w.])(TODO|FIXME)\b(?!\.\w)|\b(todo|unimplemented)!\s*\(|\b(it|test)\.todo\(|\bNotImplemented(Error|Exception)\b/;
const PHRASE = /\bnot[ -](yet[ -])?implemented\b|["']unimplemented["']/i;
const GENERATED = /(^|\/)(package-lock\.json|pnpm-lock\.yaml|[^/]*\.lock|[^/]*\.min\.js)$/;

interface Line {
  path: string;
  number: number;
  text: string;
  added: boolean;
}

/** The start of a hunk, after its file's name if it is the first, or one of its lines. */
const PART = /(?<=^|\n)(?:(?:\+\+\+ (?:b\/)?([^\t\n]*)\t?\n)?@@ \S+ \+(\d+)|([-+ ])([^\n]*))/g;

function* linesWithPlaceholders(diff: string): Generator<Line> {
  let [path, number] = ['', 0];
  for (const [, name = path, start, sign, text = ''] of diff.matchAll(PART)) {
    if (start) [path, number] = [name, Number(start)];
    const isFound = sign !== ' ' && (MARKER.test(text) || PHRASE.test(text)) && !GENERATED.test(path);
    if (isFound) yield { path, number, text: text.trim(), added: sign === '+' };
    if (sign === '+' || sign === ' ') number++;
  }
}

/** `path:line text` for each TODO, FIXME or "not implemented" that the diff adds. One that only moved is not new. */
export function addedPlaceholders(unifiedDiff: string): string[] {
  const lines = [...linesWithPlaceholders(unifiedDiff)];
  const removed = new Map<string, number>();
  for (const { added, text } of lines) if (!added) removed.set(text, (removed.get(text) ?? 0) + 1);
  const fresh = lines.filter(({ added, text }) => {
    const twins = removed.get(text) ?? 0;
    if (added) removed.set(text, twins - 1);
    return added && twins <= 0;
  });
  const shown = fresh
    .slice(0, MAX_ITEMS)
    .map(({ path, number, text }) => `${path}:${number} ${text.slice(0, MAX_TEXT)}`);
  return fresh.length > MAX_ITEMS ? [...shown, `and ${fresh.length - MAX_ITEMS} more`] : shown;
}
