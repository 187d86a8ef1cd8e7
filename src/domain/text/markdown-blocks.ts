import markdownIt, { type Token } from 'markdown-it';

export interface Span {
  start: number;
  end: number;
}

/** A block of Markdown. Its span covers whole lines. */
export interface Block extends Span {
  type: 'heading' | 'paragraph' | 'code' | 'html' | 'rule' | 'list' | 'item' | 'quote';
  /** Its first line, from 1. */
  line: number;
  /** A heading's level; otherwise 0. */
  depth: number;
  /** As typed, less the marks of the block and of those around it. Empty for a block that has children. */
  text: string;
  /** What `text` says, without markup. Code blocks and comments say nothing. */
  prose: string;
  children: Block[];
}

const TYPES: Record<string, Block['type'] | undefined> = {
  heading_open: 'heading',
  paragraph_open: 'paragraph',
  fence: 'code',
  code_block: 'code',
  html_block: 'html',
  hr: 'rule',
  bullet_list_open: 'list',
  ordered_list_open: 'list',
  list_item_open: 'item',
  blockquote_open: 'quote',
};

const MOST_QUOTES = 20;
const DEEP_QUOTES = new RegExp(`^((?: {0,4}>){${MOST_QUOTES}})[ >]*>`, 'gm');
const DEEPEST = 80;

const parser = markdownIt('commonmark', { maxNesting: DEEPEST + 20 });
// At its own limit the parser drops the rest of the document. So before that, each line is taken as it stands.
parser.block.ruler.before('code', 'too deep', (state, line) => {
  if (state.level < DEEPEST) return false;
  state.line = line + 1;
  state.push('paragraph_open', 'p', 1).map = [line, state.line];
  const inline = state.push('inline', '', 0);
  inline.content = state.getLines(line, state.line, state.blkIndent, false).trim();
  inline.children = [];
  state.push('paragraph_close', 'p', -1);
  return true;
});

function proseOf({ type, content }: Token): string {
  if (type === 'text') return content;
  // One word in backticks is a name; more is a quotation.
  if (type === 'code_inline') return /\s/.test(content) ? '…' : content;
  return type === 'softbreak' || type === 'hardbreak' ? '\n' : '';
}

/** The top-level blocks, in time linear in the text. Wide and no-break spaces from pasted text count as spaces. */
export function blocksOf(markdown: string): Block[] {
  const starts = [0, ...Array.from(markdown.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
  const top: Block[] = [];
  const open: Block[] = [];
  for (const token of parser.parse(markdown.replace(/[\u00a0\u202f\u3000]/g, ' ').replace(DEEP_QUOTES, '$1'), {})) {
    const parent = open.at(-1);
    if (token.nesting < 0) open.pop();
    if (token.type === 'inline' && parent) {
      parent.text = token.content;
      parent.prose = (token.children ?? []).map(proseOf).join('');
    }
    const type = TYPES[token.type];
    if (!type) continue;
    const [first = 0, after = 0] = token.map ?? [];
    const start = starts[first] ?? 0;
    const end = start + markdown.slice(start, starts[after]).trimEnd().length;
    const depth = type === 'heading' ? Number(token.tag.slice(1)) : 0;
    const text = token.content.replace(/\n$/, '');
    const block = { type, start, end, line: first + 1, depth, text, prose: '', children: [] };
    (parent?.children ?? top).push(block);
    if (token.nesting > 0) open.push(block);
  }
  return top;
}
