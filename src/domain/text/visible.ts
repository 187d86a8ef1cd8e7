import { type Block, blocksOf } from './markdown-blocks.js';

/** Characters that draw nothing. Joiners stay, since emoji and some scripts need them. */
const INVISIBLE =
  /[\u00ad\u200b\u2060-\u2064\u202a-\u202e\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]|[\u{e0100}-\u{e01ef}]/gu;
const OPENINGS = /\\[\s\S]|`+|<!--|<!\[CDATA\[|<[?!]|<(?:script|style)\b|<[a-z][a-z\d-]*(?=[\s/])|!\[|\]\(/gi;
const CLOSINGS: Record<string, string> = {
  '<!--': '-->',
  '<![cdata[': ']]>',
  '<?': '?>',
  '<!': '>',
  '<script': '</script>',
  '<style': '</style>',
};
const DEFINITION = /^([ \t>]*)\[([^\]\n]{1,200})\]:\s{0,200}(\S+)/gm;

const leavesOf = (blocks: Block[]): Block[] =>
  blocks.flatMap((block) => (['list', 'item', 'quote'].includes(block.type) ? leavesOf(block.children) : block));

/** `indexOf` for positions that only grow, so that a text of openings with no end is still read once. */
function finderIn(text: string): (sought: string | RegExp, from: number) => number {
  const found = new Map<string, number>();
  return (sought, from) => {
    const known = found.get(String(sought));
    if (known !== undefined && (known < 0 || known >= from)) return known;
    const pattern = typeof sought === 'string' ? new RegExp(sought.replace(/[^\w]/g, '\\$&'), 'gi') : sought;
    pattern.lastIndex = from;
    const at = pattern.exec(text)?.index ?? -1;
    found.set(String(sought), at);
    return at;
  };
}

const isAttributes = (text: string) => /^[\w\s.:/-]*$/.test(text.replace(/= ?(?:"[^"]*"|'[^']*'|[^\s"'=<>`]+)/g, ''));

/** Of a tag's attributes, only where it leads. */
function shownTag(tag: string, name: string): string {
  const [, kind, address] = /\s(src|href)\s?=\s?["']?([^\s"'>]{1,2000})/i.exec(tag) ?? [];
  return `${name}${kind ? ` ${kind}="${address}"` : ''}>`;
}

/** One block. `isOpen`: it ends inside a comment, which then hides the rest of the page. */
function shownOf(text: string, isHtml: boolean): { shown: string; isOpen: boolean } {
  const [find, openings, pieces] = [finderIn(text), new RegExp(OPENINGS), [] as string[]];
  let taken = 0;
  const replace = (start: number, end: number, by: string) => {
    pieces.push(text.slice(taken, start), by);
    taken = openings.lastIndex = end;
  };
  for (let found = openings.exec(text); found; found = openings.exec(text)) {
    const [{ 0: opening, index }, from] = [found, openings.lastIndex];
    const closing = CLOSINGS[opening.toLowerCase()];
    if (closing) {
      const end = find(closing, from);
      if (end >= 0) replace(index, end + closing.length, '');
      else if (isHtml) return { shown: pieces.join('') + text.slice(taken, index), isOpen: true };
    } else if (opening[0] === '<') {
      const end = find('>', from);
      const next = find('<', from);
      // In prose, `a <b and c, d> e` is no tag.
      const isTag = end >= 0 && (isHtml || ((next < 0 || end < next) && isAttributes(text.slice(from, end))));
      if (isTag) replace(index, end + 1, shownTag(text.slice(index, end), opening));
    } else if (isHtml) {
      openings.lastIndex = index + 1;
    } else if (opening[0] === '`') {
      const end = find(new RegExp(`(?<!\`)\`{${opening.length}}(?!\`)`, 'g'), from);
      if (end >= 0) openings.lastIndex = end + opening.length;
    } else if (opening === '![') {
      const end = find(']', from);
      if (end >= 0 && '(['.includes(text[end + 1] ?? ' ')) replace(from, end, '');
    } else if (opening === '](') {
      const space = find(/[\s)]/g, from);
      const quote = space >= 0 && text[space] !== ')' && /^\s{1,9}(["'])/.exec(text.slice(space, space + 10));
      const end = quote ? find(`${quote[1]})`, space + quote[0].length) : -1;
      if (end >= 0) replace(space, end + 1, '');
    }
  }
  return { shown: pieces.join('') + text.slice(taken), isOpen: false };
}

/** Between blocks lie link definitions, which a page does not show. Those that a link uses keep their address. */
function shownBetween(gap: string, used: Set<string>): string {
  if (!gap.includes('[')) return gap;
  const kept = [...gap.matchAll(DEFINITION)].filter(([, , label = '']) => used.has(label.toLowerCase()));
  return `\n\n${kept.map(([, , label, address]) => `[${label}]: ${address}\n\n`).join('')}`;
}

/** A title is plain text. */
export const visibleTitle = (title: string) => title.replace(INVISIBLE, '');

/** Markdown without what its page hides: comments, attributes, the titles of links and images, and unused definitions. */
export function visibleText(markdown: string): string {
  const text = markdown.replace(INVISIBLE, '').replace(/\r\n?/g, '\n');
  const leaves = leavesOf(blocksOf(text));
  const labels = leaves.flatMap((leaf) => [...leaf.text.matchAll(/\[([^[\]]{1,200})\]/g)]);
  const used = new Set(labels.map(([, label = '']) => label.toLowerCase()));
  const pieces: string[] = [];
  let taken = 0;
  for (const { type, start, end } of leaves) {
    const typed = text.slice(start, end);
    // A fence shows nothing of its first line but the language.
    const code = type === 'code' && typed.replace(/^([^\n`~]{0,80}(?:`{3,}|~{3,}) ?[\w+#.-]*)[^\n]*(?=\n)/, '$1');
    const { shown, isOpen } = code === false ? shownOf(typed, type === 'html') : { shown: code, isOpen: false };
    pieces.push(shownBetween(text.slice(taken, start), used), shown);
    if (isOpen) return pieces.join('').trimEnd();
    taken = Math.max(taken, end);
  }
  return [...pieces, shownBetween(text.slice(taken), used)].join('').trimEnd();
}
