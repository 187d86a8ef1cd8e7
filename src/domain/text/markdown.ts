import { type Block, proseOf, type Span } from './markdown-blocks.js';

/** A longer line is pasted text, on which the search for a name would take quadratic time. */
const LONGEST_NAME = 200;

/** `text` without the spans, which are in order. What stood on either side of one stays a block of its own. */
export function withoutSpans(text: string, spans: Span[]): string {
  const starts = [0, ...spans.map((span) => span.end)];
  return starts
    .map((start, index) =>
      text
        .slice(start, spans[index]?.start)
        .replace(/^\s*\n/, '')
        .trimEnd(),
    )
    .filter(Boolean)
    .join('\n\n');
}

function linesOf(prose: string): string[] {
  return prose
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}

/** What a block says, a line at a time. */
export const proseLines = (block: Block) => linesOf(proseOf(block));

/** The same for text that is passed on and not interpreted, so with its code spans whole. */
export const wholeLines = (block: Block) => linesOf(proseOf(block, true));

/** The blocks under a heading with this name, and a list under a line that is only the name. */
export function sectionsNamed(blocks: Block[], name: RegExp): Block[] {
  const isName = (line = '') =>
    line.length <= LONGEST_NAME && name.test(line.replace(/^[^\p{L}]+|\s*[(（].*[)）]$|[\s:：]+$/gu, ''));
  let inside = false;
  return blocks.filter((block, index) => {
    if (block.type === 'heading') {
      // A subheading ends the section too: "Dependencies" is often followed by a deeper "Acceptance criteria".
      inside = isName(proseLines(block)[0]);
      return false;
    }
    const before = blocks[index - 1];
    return inside || (block.type === 'list' && before?.type === 'paragraph' && isName(proseLines(before).at(-1)));
  });
}

/** The values of the `Name: value` lines with this name. */
export function fieldsNamed(lines: string[], name: RegExp): string[] {
  return lines.flatMap((line) => {
    const [, key = '', value = ''] = /^([^:：]+)[:：](.*)$/.exec(line) ?? [];
    return name.test(key.replaceAll('*', '').trim()) ? [value.replace(/^\*+/, '').trim()] : [];
  });
}
