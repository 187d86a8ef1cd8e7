import { type Block, blocksOf } from './markdown-blocks.js';
import { shownOf } from './visible-inline.js';

/** Characters that draw nothing. Joiners stay, since emoji and some scripts need them. */
const INVISIBLE =
  /[\u00ad\u200b\u2060-\u2064\u202a-\u202e\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]|[\u{e0100}-\u{e01ef}]/gu;
const DEFINITION = /^([ \t>]*)\[([^\]\n]{1,200})\]:\s{0,200}(\S+)/gm;

const FENCE = /^((?: {0,3}(?:>|[-*+] |\d{1,9}[.)] )){0,20} {0,40}(?:`{3,}|~{3,}) ?[\w+#.-]*)[^\n]*/;
const FOOTNOTE = /^[ >]{0,40}(?:[-*+] )?\[(\^[^\]\s]{1,200})\]:/gm;

const leavesOf = (blocks: Block[]): Block[] =>
  blocks.flatMap((block) => (['list', 'item', 'quote'].includes(block.type) ? leavesOf(block.children) : block));

/** A table's cells are split before anything in them is read, and it shows no more of them than its head has. */
function shownProse(typed: string): string {
  const lines = typed.includes('|') ? typed.split('\n') : [];
  const rule = lines.findIndex(
    (line, index) => index > 0 && line.includes('|') && /^[\s>|:-]+$/.test(line) && line.includes('-'),
  );
  if (rule < 0) return shownOf(typed, false).shown;
  const columns = lines[rule]?.match(/-+/g)?.length ?? 0;
  const rows = lines.slice(rule - 1).map((line) => {
    const cells = line.split(/(?<!\\)\|/);
    const most = columns + Number(/^[\s>]*$/.test(cells[0] ?? ''));
    const shown = cells.slice(0, most).map((cell) => shownOf(cell, false).shown);
    return [...shown, ...(cells.length > most ? [''] : [])].join('|');
  });
  return [...(rule > 1 ? [shownOf(lines.slice(0, rule - 1).join('\n'), false).shown] : []), ...rows].join('\n');
}

function shownBlock(type: Block['type'], typed: string): ReturnType<typeof shownOf> {
  if (type === 'html') return shownOf(typed, true);
  // A fence shows nothing of its first line but the language.
  const shown = type === 'code' ? typed.replace(FENCE, '$1') : shownProse(typed);
  return { shown, isOpen: false };
}

/** Where the first footnote begins that nothing refers to. */
function unusedNoteIn(typed: string, used: Set<string>): number | undefined {
  return [...typed.matchAll(FOOTNOTE)].find(([, label = '']) => !used.has(label.toLowerCase()))?.index;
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
  const labels = leaves.flatMap((leaf) => [...leaf.text.matchAll(/\[([^[\]]{1,200})\](?!:)/g)]);
  const used = new Set(labels.map(([, label = '']) => label.toLowerCase()));
  const pieces: string[] = [];
  let [taken, isInNote] = [0, false];
  for (const { type, start, end } of leaves) {
    const [gap, whole] = [text.slice(taken, start), text.slice(start, end)];
    // A footnote goes on for as long as its blocks are indented.
    isInNote = /^(?: {4}|\t)/.test(whole) && (isInNote || unusedNoteIn(gap, used) !== undefined);
    const note: number | undefined = isInNote ? 0 : type === 'paragraph' ? unusedNoteIn(whole, used) : undefined;
    isInNote = note !== undefined;
    const { shown, isOpen } = shownBlock(type, whole.slice(0, note));
    pieces.push(shownBetween(gap, used), shown);
    if (isOpen) return pieces.join('').trimEnd();
    taken = Math.max(taken, end);
  }
  return [...pieces, shownBetween(text.slice(taken), used)].join('').trimEnd();
}
