// What a page shows of one block of Markdown or HTML.

const OPENINGS = /\\[\s\S]|`+|<!--|<!\[CDATA\[|<[?!]|<(?:script|style)\b|<\/?[a-z][a-z\d-]*(?=[\s/])|!\[|\]\(/gi;
const CLOSINGS: Record<string, RegExp> = {
  '<!--': /-->/g,
  '<![cdata[': /\]\]>/g,
  '<?': /\?>/g,
  '<!': />/g,
  '<script': /<\/script>/gi,
  '<style': /<\/style>/gi,
};
const QUOTES: Record<string, RegExp> = { '"': /"/g, "'": /'/g, '(': /\)/g };
/** Of quoted values in a tag, or brackets in an image's text. Past that, the next closing sign ends it. */
const MOST_NESTED = 20;

type Find = (pattern: RegExp, from: number) => { start: number; end: number; text: string } | null;

/** It remembers each search, so that a text of openings with no end is still read once. */
function finderIn(text: string): Find {
  const searches = new Map<string, { from: number; found: ReturnType<Find> }>();
  return (pattern, from) => {
    const last = searches.get(pattern.source);
    if (last && last.from <= from && (last.found?.start ?? from) >= from) return last.found;
    pattern.lastIndex = from;
    const match = pattern.exec(text);
    const found = match && { start: match.index, end: pattern.lastIndex, text: match[0] };
    searches.set(pattern.source, { from, found });
    return found;
  };
}

/** Where a tag ends. In prose, `a <b and c, d> e` is none. */
function endOfTag(find: Find, from: number, isHtml: boolean): number | undefined {
  for (let [at, values] = [from, 0]; values < MOST_NESTED; values++) {
    const sign = find(isHtml ? /=\s{0,9}["']|>/g : /=\s{0,9}["']|=[^\s"'<>`]{0,999}|[^\w\s.:/-]/g, at);
    if (!sign?.text.startsWith('=')) return sign?.text === '>' ? sign.end : undefined;
    const quote = QUOTES[sign.text.slice(-1).replace('(', '')];
    at = (quote && find(quote, sign.end)?.end) || sign.end;
  }
  return find(/>/g, from)?.end;
}

/** Where the text of an image ends. */
function endOfAlt(find: Find, from: number): number | undefined {
  for (let [at, depth, signs] = [from, 1, 0]; signs < MOST_NESTED; signs++) {
    const sign = find(/\\.|[[\]]/g, at);
    if (!sign) return undefined;
    depth += { '[': 1, ']': -1 }[sign.text] ?? 0;
    if (depth === 0) return sign.start;
    at = sign.end;
  }
  return find(/\]\(/g, from)?.start;
}

/** Of a tag's attributes, only where it leads. */
function shownTag(tag: string, name: string): string {
  const [, kind, address] = /\s(src|href)\s?=\s?["']?([^\s"'>]{1,2000})/i.exec(tag) ?? [];
  return `${name}${kind ? ` ${kind}="${address}"` : ''}>`;
}

/** `isOpen`: it ends inside a comment, which then hides the rest of the page. */
export function shownOf(text: string, isHtml: boolean): { shown: string; isOpen: boolean } {
  const [find, openings] = [finderIn(text), new RegExp(OPENINGS)];
  const pieces: string[] = [];
  let taken = 0;
  const replace = (start: number, end: number, by: string) => {
    pieces.push(text.slice(taken, start), by);
    taken = openings.lastIndex = end;
  };
  for (let found = openings.exec(text); found; found = openings.exec(text)) {
    const [{ 0: opening, index }, from] = [found, openings.lastIndex];
    const closing = CLOSINGS[opening.toLowerCase()];
    if (closing) {
      const end = find(closing, from)?.end;
      if (end) replace(index, end, '');
      else if (isHtml) return { shown: pieces.join('') + text.slice(taken, index), isOpen: true };
    } else if (opening[0] === '<') {
      const end = endOfTag(find, from, isHtml);
      if (end) replace(index, end, shownTag(text.slice(index, end), opening));
    } else if (isHtml) {
      openings.lastIndex = index + 1;
    } else if (opening[0] === '`') {
      openings.lastIndex = find(new RegExp(`(?<!\`)\`{${opening.length}}(?!\`)`, 'g'), from)?.end ?? from;
    } else if (opening === '![') {
      const end = endOfAlt(find, from);
      if (end && '(['.includes(text[end + 1] ?? ' ')) replace(from, end, '');
    } else if (opening === '](') {
      const after = find(/\s{1,9}["'(]|[\s)]/g, from);
      const quote = after && QUOTES[after.text.slice(-1)];
      const end = quote && find(new RegExp(`(?<!\\\\)${quote.source}(?=\\s{0,9}\\))`, 'g'), after.end)?.end;
      if (after && end) replace(after.start, end, '');
    }
  }
  return { shown: pieces.join('') + text.slice(taken), isOpen: false };
}
