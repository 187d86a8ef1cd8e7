import { stripVTControlCharacters } from 'node:util';
import { type Block, blocksOf } from '../domain/text/markdown-blocks.js';

export interface Line {
  /** From 1. */
  number: number;
  /** As typed, since Markdown would take the stars of `*.py` and the bars of `__init__.py` for emphasis. */
  text: string;
  /** `wrapped` is a paragraph's second or later line. `code` is a whole block. */
  kind: 'heading' | 'text' | 'wrapped' | 'code';
  /** A heading's level; otherwise how many lists it is inside. */
  depth: number;
  /** It is a later paragraph of a list item. */
  isInSameItem?: boolean;
}

const CODE_SPAN = /(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/gs;
const PASTED_BULLET = /^(?:[•·●▪◦‣]\s*|[–—－]\s+|-(?=[\p{L}*])|\d+[、）．]\s*)/u;

/** Comments and struck-out words say nothing. Nor does a long run of spaces, which would slow every later search. */
function visible(source: string): string {
  return source
    .replace(/`[^`\n]*`|<!--(?:(?!<!--).)*?-->|~~[^~\n]+~~/gs, (found) =>
      found[0] === '`' ? found : found.replace(/[^\n]/g, ''),
    )
    .replace(/[\u00a0\u202f\u3000]/g, ' ')
    .replace(/[\u200b\ufeff]/g, '')
    .replace(/[^\S\n]{32,}/g, ' ');
}

function textLines(source: string, first: number, depth: number): Line[] {
  return visible(source)
    .split('\n')
    .map((written, index): Line => {
      const bare = written.trim();
      const text = bare.replace(PASTED_BULLET, '').replace(/^\[[ xX]\]\s+/, '');
      const isItem = PASTED_BULLET.test(bare);
      const kind = index === 0 || isItem ? 'text' : 'wrapped';
      return { number: first + index, text, kind, depth: isItem ? Math.max(depth, 1) : depth };
    })
    .filter(({ text }) => text);
}

function linesIn({ type, line: number, text, depth: level, children }: Block, depth: number): Line[] {
  if (type === 'code') return text.trim() ? [{ number, text, kind: 'code', depth }] : [];
  if (type === 'item') {
    const [first = [], ...later] = children.map((child) => linesIn(child, depth + 1));
    return [
      ...first,
      ...later.flat().map((line) => (line.depth === depth + 1 ? { ...line, isInSameItem: true } : line)),
    ];
  }
  if (children.length > 0) return children.flatMap((child) => linesIn(child, depth));
  const lines = textLines(text, number, depth);
  // A rule right under a paragraph makes a heading of it all, as in front matter.
  if (type !== 'heading' || lines.length > 1) return lines;
  return lines.map((line) => ({ ...line, kind: 'heading', depth: level }));
}

/** What the Markdown parser found, as a flat list. */
export function linesOf(pasted: string): Line[] {
  return blocksOf(stripVTControlCharacters(pasted)).flatMap((block) => linesIn(block, 0));
}

/** Splits `Label: value`, `**Label:** value`, `**Label**: value` and `| Label | value |`. */
export function labelled(text: string): { label: string; value: string } | null {
  const row = /^\|([^|]{1,60})\|(.*)\|$/.exec(text);
  if (row) return { label: row[1]?.trim() ?? '', value: row[2]?.trim().replaceAll('\\|', '|') ?? '' };
  const [, label, value = ''] =
    /^(?:\*\*|__)([^:：*]{1,60})[:：]\s*(?:\*\*|__)(.*)$/.exec(text) ??
    /^\*([^:：*]{1,60})[:：]\*(.*)$/.exec(text) ??
    /^\*\*([^:：*]{1,60})[:：](.*)\*\*$/.exec(text) ??
    /^([^:：]{1,60})[:：](.*)$/.exec(text) ??
    /^\*\*([^*]{1,60})\*\*()$/.exec(text) ??
    [];
  return label === undefined ? null : { label: label.replace(/^[*_]+|[*_\s]+$/g, ''), value: value.trim() };
}

/** The text around each span in backticks, and the spans' contents: there is one more of the first. */
export function codeSpans(text: string): { around: string[]; spans: string[] } {
  const parts = text.split(CODE_SPAN);
  return {
    around: parts.filter((_, index) => index % 3 === 0),
    spans: parts.filter((_, index) => index % 3 === 2).map((span) => span.trim()),
  };
}

/** A value without the backticks, bold or quotes around all of it. */
export function unwrapped(text: string): string {
  const [, , marked, quoted] =
    /^(?:(`{1,10}|\*\*(?![/*])|["'])((?:(?!\1).)+)\1|[“‘「]([^“‘「]+)[”’」])$/.exec(text.trim()) ?? [];
  return (marked ?? quoted ?? text).trim();
}

/** A path may also be written as a Markdown link to it. */
export function unwrappedPath(text: string): string {
  return unwrapped(text).replace(/^\[[^\]]*\]\((\S+)\)$/, '$1');
}

/** Takes off a closing aside: in brackets, or after a dash. */
export function withAside(text: string): { value: string; aside: string } {
  const [, value, bracketed, dashed] =
    /^(.*?[^\s&|;])(?:(?:\s+[([]|\s*（)([^()（）]*)[)）\]][.。]?|(?:\s+[—–]\s+|\s*——\s*)(.+))$/.exec(text) ?? [];
  return { value: value ?? text, aside: (bracketed ?? dashed ?? '').trim() };
}

export const whole = (pattern: string) => new RegExp(`^(?:${pattern})$`, 'iu');
