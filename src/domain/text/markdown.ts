import type { Nodes, Parent, RootContent } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { UserError } from './problems.js';
import { oneLine } from './text.js';

export interface Span {
  start: number;
  end: number;
}

const DEEPEST = 100;
const NESTING = ['blockquote', 'list', 'listItem', 'emphasis', 'strong'];

function withoutNesting(nodes: RootContent[]): RootContent[] {
  const flat: RootContent[] = [];
  const rest = nodes.toReversed();
  for (let node = rest.pop(); node; node = rest.pop()) {
    if ('children' in node && NESTING.includes(node.type))
      for (const child of node.children.toReversed()) rest.push(child);
    else flat.push(node);
  }
  return flat;
}

/** Every reader of the tree recurses, so past `DEEPEST` levels the content is kept and its nesting is not. */
function limitDepth(parent: Parent, depth = 0): RootContent[] {
  if (depth >= DEEPEST) parent.children = withoutNesting(parent.children);
  for (const child of parent.children) if ('children' in child) limitDepth(child, depth + 1);
  return parent.children;
}

/** The top-level blocks. Wide and no-break spaces from pasted text count as spaces; offsets are unchanged. */
export function blocksOf(markdown: string): RootContent[] {
  try {
    return limitDepth(fromMarkdown(markdown.replace(/[\u00a0\u202f\u3000]/g, ' ')));
  } catch (error) {
    // The parser itself recurses over the text of a link.
    if (!(error instanceof RangeError)) throw error;
    const cause = `The Markdown that starts "${oneLine(markdown, 60)}" is nested too deeply to read.`;
    throw new UserError({ cause, fix: 'Put that part in a code block.' });
  }
}

export function spanOf(node: Nodes): Span {
  return { start: node.position?.start.offset ?? 0, end: node.position?.end.offset ?? 0 };
}

export function sourceOf(node: Nodes, markdown: string): string {
  const { start, end } = spanOf(node);
  return markdown.slice(start, end);
}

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

/** What a block says, a line at a time and without markup. Code blocks, comments and struck-out words say nothing. */
export function proseLines(node: Nodes): string[] {
  return prose(node)
    .replace(/~~[^~\n]+~~/g, '')
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}

function prose(node: Nodes): string {
  if (node.type === 'text') return node.value;
  // One word in backticks is a name; more is a quotation.
  if (node.type === 'inlineCode') return /\s/.test(node.value) ? '…' : node.value;
  if (node.type === 'break') return '\n';
  if (!('children' in node)) return '';
  return node.children.map(prose).join(['list', 'listItem', 'blockquote'].includes(node.type) ? '\n' : '');
}

/** The blocks under a heading with this name, and a list under a line that is only the name. */
export function sectionsNamed(blocks: RootContent[], name: RegExp): RootContent[] {
  const isName = (line = '') => name.test(line.replace(/^[^\p{L}]+|\s*[(（].*[)）]$|[\s:：]+$/gu, ''));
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
