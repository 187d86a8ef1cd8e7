// Splits a line of a list of files into pieces, and those into words, and tells which words are paths.
import { unwrappedPath } from './lines.js';

export interface Piece {
  text: string;
  /** What stands before it. `and` is also the end of a wrapped line. */
  after: 'start' | 'comma' | 'and' | 'stop';
}

const BRACKETED = String.raw`\((?:\x60[^\x60]*\x60|\([^()]*\)|[^()\x60])*\)|（[^（）]*）`;
/** The first group is what a separator must not split. */
const SEPARATOR = new RegExp(
  [
    String.raw`(\x60[^\x60]*\x60|${BRACKETED}|\{[^{}]*\}|"[^"]*"|\b(?:e\.g|i\.e|vs)\.)`,
    String.raw`((?<=[^\s./])(?:\.{1,3}|[!?])(?=\s|$)|[。！？…])`,
    '([,;，；、]|<br ?/?>)',
    String.raw`\n|(?<=^|\s)(?:and|n?or|and/or|plus|as well as|&|\+|/)(?=\s)|(?<=[\w\x60/*\s）])(?:以及|或者|[和及或与])`,
  ].join('|'),
  'g',
);
const WORD =
  /\[[^[\]]*\]\([^()\s]+\)|`[^`]*`|"[^"]*"|“[^”]*”|——|[()（）：—–]|(?:\{[^{}]*\}|(?<=\/)\([^()\s]*\)|\(\)|[^\s()（）：—–`,;，；、。])+/g;
const BOLD = /(?<![\w/*])\*\*(?![\s/*.])([^*\n]+|`[^`]*`)\*\*(?![\w/*])/g;
const UNFINISHED_LINE = /(?<=\b(?:in|of|by|from|to|with|the|see|like|under|not|but|except))\n/g;
/** Chinese has no spaces to set a path off from the words around it. */
const PATH_AMONG_HAN = /((?<![\w./*-])[\w*][\w./*-]*)/;
const EMPHASIS = /^_(.+\.\w+)_$|^<(.+[./].*)>$/;
const PLACE_IN_FILE = /(?<=\w\.\w{1,10})(?:::?[\w:-]+(?:\(\))?|#L\d[\w-]*|['’]s)$/;
const MAY_BE_PATH = /^(?=.*(?:[/*]|\.\w|\.\{))[^\s`<>|"]+$/;
const IS_PATH =
  /^(?!\w+:\/\/)(?=[^\s`<>|"=]+$)(?:.*(?:[^\d\s.]\d*\.[a-z]\w{0,3}|[\w*]\/|\/\*+|[\w-]\*|\.\{.*\})|\*+[./_].*|\.[a-z]{3,}.*)$/i;

export const withoutBold = (text: string) => text.replace(BOLD, '$1');

export function piecesOf(list: string): Piece[] {
  const text = withoutBold(list)
    .replace(UNFINISHED_LINE, ' ')
    .replace(/^\|(.*)\|$/, (_, cells) => cells.replaceAll('|', ' — '));
  const pieces: Piece[] = [];
  let [from, after]: [number, Piece['after']] = [0, 'start'];
  for (const { 0: found, 1: kept, 2: stop, 3: comma, index } of `${text}\n`.matchAll(SEPARATOR)) {
    if (kept) continue;
    const piece = text.slice(from, index).trim();
    if (piece) pieces.push({ text: piece, after });
    // Of ", and" the comma counts.
    if (piece || stop) after = stop ? 'stop' : comma ? 'comma' : 'and';
    from = index + found.length;
  }
  return pieces;
}

export function wordsOf(piece: string, exists: (path: string) => boolean): string[] {
  if (exists(piece)) return [piece];
  return (piece.match(WORD) ?? [])
    .flatMap((word) => (/^[^`"“[].*:$/.test(word) ? [word.slice(0, -1), ':'] : [word]))
    .flatMap((word) => {
      // One pair of backticks may hold a whole list.
      const inner = word.startsWith('`') && !exists(unwrappedPath(word)) ? unwrappedPath(word).split(/,? +/) : [];
      return inner.length > 1 && inner.every((part) => IS_PATH.test(part)) ? inner : [word];
    })
    .flatMap((word) => {
      const parts = word.split(PATH_AMONG_HAN);
      const isMixed = /^[^`"“[]/.test(word) && /\p{Script=Han}/u.test(word);
      const isOnePath = exists(word) || /\/\p{Script=Han}.*(?:\.\w+|\/)$/u.test(word);
      return isMixed && !isOnePath && parts.some((part, at) => at % 2 === 1 && (IS_PATH.test(part) || exists(part)))
        ? parts
        : [word];
    })
    .filter(Boolean);
}

/** A word that stands alone in a list needs less to be taken for a path than one in a sentence. */
export function pathIn(word: string, isAlone: boolean, exists: (path: string) => boolean): string | null {
  const bare = unwrappedPath(word.replace(/(?<=[\w/*])[.!?]$/, ''));
  const path = exists(bare) ? bare : bare.replace(EMPHASIS, '$1$2').replace(PLACE_IN_FILE, '');
  const isMarked = word.startsWith('`');
  if (!path || path.length > 400 || /\(.*\)$|^(?:e\.g|i\.e)\b/.test(path)) return exists(path) ? path : null;
  if (isAlone)
    return (isMarked && !/ .*[^/]$/.test(path.replace(/\.\w+$/, '/'))) || MAY_BE_PATH.test(path) || exists(path)
      ? path
      : null;
  // "the test set" does not name the folder `test`, while "the Makefile" does name the file.
  const isEveryday = !isMarked && /^(?:[a-z]+|\W+)$/.test(path);
  return IS_PATH.test(path) || (!isEveryday && exists(path)) || (isMarked && /^[\w.-]+\/\S+$/.test(path)) ? path : null;
}
