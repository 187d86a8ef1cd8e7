import markdownIt, { type Env, type Token } from 'markdown-it';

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
  /** The document's link definitions, which decide whether `[a][b]` is a link. */
  links: Env;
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

const parser = markdownIt('commonmark', { maxNesting: DEEPEST + 20 }).disable(['inline', 'text_join']);
const builders = new WeakMap<Env, (token: Token) => void>();
// Tokens are several times the size of blocks, so they are handed over as they come, and never all held.
parser.block.ruler.before('code', 'hand over', ({ env, tokens }) => {
  for (const token of tokens.splice(0)) builders.get(env)?.(token);
  return false;
});
// At its own limit the parser drops the rest of the document. So before that, each line is taken as it stands.
parser.block.ruler.before('code', 'too deep', (state, line) => {
  if (state.level < DEEPEST) return false;
  state.line = line + 1;
  state.push('paragraph_open', 'p', 1).map = [line, state.line];
  state.push('inline', '', 0).content = state.getLines(line, state.line, state.blkIndent, false).trim();
  state.push('paragraph_close', 'p', -1);
  return true;
});

// A quote ends at its first line with no `>`. Otherwise each quote looks ahead through all those after it.
parser.block.ruler.before('code', 'end of quote', (_state, _start, _end, isAsked) => isAsked, { alt: ['blockquote'] });

const inlineParser = markdownIt('commonmark');
// Links are only read, so their scheme does not matter.
for (const each of [parser, inlineParser]) each.validateLink = () => true;
/** A pasted log is one huge paragraph. Read in pieces, its tokens are freed as they come. */
const PIECE = /[\s\S]{1,4000}(?:$|(?<=\S)(?=\n))|[\s\S]{1,4000}/g;

function saidBy({ type, content, markup }: Token, keepsCode: boolean): string {
  if (type === 'text') return content;
  if (type === 'code_inline' && keepsCode) return [markup, content, markup].join(markup.length > 1 ? ' ' : '');
  // One word in backticks is a name; more is a quotation.
  if (type === 'code_inline') return /\s/.test(content) ? '…' : content;
  return type === 'softbreak' || type === 'hardbreak' ? '\n' : '';
}

/** What a block says, without markup. Code blocks, comments and struck-out words say nothing; nor does a quotation in backticks, unless it `keepsCode`. */
export function proseOf({ type, text, links, children }: Block, keepsCode = false): string {
  if (type !== 'paragraph' && type !== 'heading') return children.map((child) => proseOf(child, keepsCode)).join('\n');
  const read = (piece: string) =>
    inlineParser
      .parseInline(piece, links)[0]
      ?.children?.map((token) => saidBy(token, keepsCode))
      .join('')
      .replace(/~~[^~\n]+~~/g, '');
  return text.match(PIECE)?.map(read).join('') ?? '';
}

/** Builds the blocks of `markdown` in `top`, from the tokens that it is given in order. */
function builder(markdown: string, links: Env, top: Block[]): (token: Token) => void {
  const starts = [0, ...Array.from(markdown.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
  // The parser writes a block's last line into its opening token, once it has got there.
  const open: [Block, Token][] = [];
  const finish = (block: Block, { map }: Token) => {
    block.end = block.start + markdown.slice(block.start, starts[map?.[1] ?? 0]).trimEnd().length;
  };
  return (token) => {
    const parent = open.at(-1)?.[0];
    const closed = token.nesting < 0 && open.pop();
    if (closed) finish(...closed);
    if (token.type === 'inline' && parent) parent.text = token.content;
    const type = TYPES[token.type];
    if (!type) return;
    const first = token.map?.[0] ?? 0;
    const depth = type === 'heading' ? Number(token.tag.slice(1)) : 0;
    const text = token.content.replace(/\n$/, '');
    const block = { type, start: starts[first] ?? 0, end: 0, line: first + 1, depth, text, links, children: [] };
    (parent?.children ?? top).push(block);
    if (token.nesting > 0) open.push([block, token]);
    else finish(block, token);
  };
}

/** The top-level blocks, in time linear in the text. Wide and no-break spaces from pasted text count as spaces. */
export function blocksOf(markdown: string): Block[] {
  const top: Block[] = [];
  const links: Env = {};
  const build = builder(markdown, links, top);
  builders.set(links, build);
  parser.parse(markdown.replace(/[\u00a0\u202f\u3000]/g, ' ').replace(DEEP_QUOTES, '$1'), links).forEach(build);
  return top;
}
