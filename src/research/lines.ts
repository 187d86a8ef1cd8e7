import { stripVTControlCharacters } from 'node:util';
import type { Nodes } from 'mdast';
import { blocksOf, sourceOf } from '../domain/text/markdown.js';

export interface Line {
  /** From 1. */
  number: number;
  /** As typed, since Markdown would take the stars of `*.py` and the bars of `__init__.py` for emphasis. */
  text: string;
  /** `wrapped` is a paragraph's second or later line. `code` is a whole block. */
  kind: 'heading' | 'text' | 'wrapped' | 'code';
  /** A heading's level; otherwise how many lists it is inside. */
  depth: number;
}

const CODE_SPAN = /(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/gs;
const PASTED_BULLET = /^(?:[•·●▪◦‣]\s*|[–—－]\s+|-(?=[\p{L}*])|\d+[、）．]\s*)/u;

/** Comments and struck-out words say nothing. */
function visible(source: string): string {
  return source
    .replace(/`[^`\n]*`|<!--.*?-->|~~[^~\n]+~~/gs, (found) => (found[0] === '`' ? found : found.replace(/[^\n]/g, '')))
    .replace(/[\u00a0\u202f\u3000]/g, ' ')
    .replace(/[\u200b\ufeff]/g, '');
}

function textLines(source: string, first: number, depth: number, quoted: boolean): Line[] {
  return visible(source)
    .split('\n')
    .map((written, index): Line => {
      const bare = (quoted && index > 0 ? written.replace(/^[\s>]+/, '') : written).trim();
      const text = bare.replace(PASTED_BULLET, '').replace(/^\[[ xX]\]\s+/, '');
      const isItem = PASTED_BULLET.test(bare);
      const kind = index === 0 || isItem ? 'text' : 'wrapped';
      return { number: first + index, text, kind, depth: isItem ? Math.max(depth, 1) : depth };
    })
    .filter(({ text }) => text);
}

/** What the Markdown parser found, as a flat list. */
export function linesOf(pasted: string): Line[] {
  const markdown = stripVTControlCharacters(pasted);
  function walk(node: Nodes, depth: number, quoted: boolean): Line[] {
    const number = node.position?.start.line ?? 1;
    const source = sourceOf(node, markdown);
    if (node.type === 'code') return node.value.trim() ? [{ number, text: node.value, kind: 'code', depth }] : [];
    if (node.type === 'heading') {
      // A rule right under a paragraph makes a heading of it all, as in front matter.
      const lines = textLines(source.replace(/^#+|\s#+\s*$|\n[\s>]*[-=]+\s*$/g, ''), number, depth, quoted);
      return lines.map((line) => (lines.length > 1 ? line : { ...line, kind: 'heading', depth: node.depth }));
    }
    if (node.type === 'paragraph' || node.type === 'html' || node.type === 'definition') {
      return textLines(source, number, depth, quoted);
    }
    if (!('children' in node)) return [];
    const inner = node.type === 'listItem' ? depth + 1 : depth;
    return node.children.flatMap((child) => walk(child, inner, quoted || node.type === 'blockquote'));
  }
  return blocksOf(markdown).flatMap((block) => walk(block, 0, false));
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
    /^(?:(`+|\*\*(?![/*])|["'])((?:(?!\1).)+)\1|[“‘「]([^“‘「]+)[”’」])$/.exec(text.trim()) ?? [];
  return (marked ?? quoted ?? text).trim();
}

/** A path may also be written as a Markdown link to it. */
export function unwrappedPath(text: string): string {
  return unwrapped(text).replace(/^\[[^\]]*\]\((\S+)\)$/, '$1');
}

/** Takes off a closing remark: in brackets, or after a dash. */
export function withRemark(text: string): { value: string; remark: string } {
  const [, value, bracketed, dashed] =
    /^(.*?[^\s&|;])(?:(?:\s+[([]|\s*（)([^()（）]*)[)）\]][.。]?|(?:\s+[—–]\s+|\s*——\s*)(.+))$/.exec(text) ?? [];
  return { value: value ?? text, remark: (bracketed ?? dashed ?? '').trim() };
}
