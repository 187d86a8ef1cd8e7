export type Syntax = 'js' | 'python' | 'go' | 'rust' | 'java';

/** Two views of a file, of equal length, so that an offset found in one can be read in the other. */
export interface Scanned {
  /** Comments blanked. */
  text: string;
  /** The insides of strings blanked too: what is left is safe to search for brackets and keywords. */
  code: string;
}

const C_COMMENT = /(?<!:)\/\/.*|\/\*[\s\S]*?\*\//;
const DOUBLE = /"(?:\\[\s\S]|[^"\\\n])*"/;
const SINGLE = /'(?:\\[\s\S]|[^'\\\n])*'/;
const TRIPLE = /"""(?:\\[\s\S]|[^\\])*?"""/;
const TEMPLATE = /`(?:\\[\s\S]|\$\{(?:[^`{}]|\{[^`{}]*\}|`[^`]*`)*\}|[^`\\$]|\$(?!\{))*`/;
const REGEX = /\/(?<=(?:[(,=:[!&|?;]|=>|\breturn)\s{0,40}\/)(?![*/])(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[])+\//;

function lexer(comment: RegExp, ...strings: RegExp[]): RegExp {
  return new RegExp(`(?<comment>${comment.source})|${strings.map(({ source }) => source).join('|')}`, 'g');
}

const LEXERS: Record<Syntax, RegExp> = {
  // An apostrophe after a letter is JSX text.
  js: lexer(C_COMMENT, DOUBLE, new RegExp(`(?<!\\w)${SINGLE.source}`), TEMPLATE, REGEX),
  python: lexer(/#.*/, TRIPLE, /'''(?:\\[\s\S]|[^\\])*?'''/, DOUBLE, SINGLE),
  go: lexer(C_COMMENT, DOUBLE, SINGLE, /`[^`]*`/),
  rust: lexer(
    C_COMMENT,
    /(?<=r#+)"[\s\S]*?"(?=#)/,
    /(?<=\bb?r)"[^"]*"/,
    /"(?:\\[\s\S]|[^"\\])*"/,
    /'(?:\\.[^'\n]*|[^'\\])'/,
  ),
  java: lexer(C_COMMENT, TRIPLE, DOUBLE, SINGLE),
};

export const blank = (text: string) => text.replace(/[^\n]/g, ' ');

export function scan(original: string, syntax: Syntax): Scanned {
  const raw = original.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  const text = raw.replace(LEXERS[syntax], (token, comment) => (comment ? blank(token) : token));
  // Line breaks inside a string go too, so that its lines cannot pass for indentation.
  const code = raw.replace(LEXERS[syntax], (token, comment) =>
    comment ? blank(token) : `"${' '.repeat(token.length - 2)}"`,
  );
  return { text, code };
}

export function slice({ text, code }: Scanned, start: number, end?: number): Scanned {
  return { text: text.slice(start, end), code: code.slice(start, end) };
}

/** The offset after the bracket that closes the one at `open`. */
export function closing(code: string, open: number): number {
  let depth = 0;
  for (let at = open; at < code.length; at++) {
    const character = code.charAt(at);
    if ('([{'.includes(character)) depth++;
    else if (')]}'.includes(character) && --depth === 0) return at + 1;
  }
  return code.length;
}

export const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

/** The contents of each string, and each number. */
export function literals({ text, code }: Scanned): string[] {
  return [...code.matchAll(/" *"|(?<![\w.])-?\d[\w.]*/g)].map(({ 0: token, index }) =>
    token.startsWith('"') ? text.slice(index + 1, index + token.length - 1) : token,
  );
}
