// What each path in a line of a list of files is there for.
import { type Piece, pathIn, piecesOf, wordsOf } from './path-words.js';

export interface Named {
  written: string;
  /** An `entry` is on the list. A `mention` stands in its prose, and an `exception` after a word such as "except". */
  role: 'entry' | 'mention' | 'exception';
}

export interface Listed {
  paths: Named[];
  /** The pieces that say more about an entry, and those that have none. */
  asides: string[];
  prose: string[];
}

export interface List {
  /** Under Allowed, "not" makes an exception. Under Forbidden it only says the same again. */
  allows: boolean;
  exists(path: string): boolean;
}

export const CHANGE = '(?:modif(?:y|ied)|chang(?:e|ed)|touch(?:ed)?|edit(?:ed)?|alter(?:ed)?)';
export const DO_NOT_CHANGE = `(?:(?:do not|don['’]t|never|must not) ${CHANGE}|(?:不要|不得|不能|禁止|请勿)(?:修改|改动|动))`;
const FILLER = `only|just|also|both|the|all|of|any(?:thing)?|everything|files?|folders?|director(?:y|ies)|in|under|inside|whole|entire|you|may|can|${CHANGE}|仅限?|只有|只能修改|还有|[^\\p{L}\\p{N}\`*./(（]+`;
const LEAD_IN = new RegExp(`^(?:${FILLER})$`, 'iu');
const FORBIDDING = new RegExp(`^(?:do|not|don['’]t|never|must|no|changes|edits|to|neither|${DO_NOT_CHANGE})$`, 'iu');
const MARK = /^(?:[:：—–]|——|-+|→|=>)$/;
const ENDS_ENTRY = /^(?:[(（]|only$|too$|folders?$|director(?:y|ies)$|dirs?$|files?$|目录|文件)/i;
const EXCEPT =
  /(?:^|\s)(?:except|excluding|other than|apart from|aside from|besides|outside|but not|minus)(?:\s|$)|thing but |除(?!非)/i;
const NEGATION = /(?:^|\s)(?:not|never|no|but|without|avoid|leave|\w+n['’]t)(?:\s|$)|不要|不得|不能|禁止|不含|不包括/i;
const PERMISSION = /(?:^|\s)(?:may|can|free to)\s(?!not|never)|可以/i;
const FOR_READING = /read.?only|reference|context|off.limits|只读|参考/i;
/** Said of a whole file. "Do not change the signature" is not. */
const HANDS_OFF = new RegExp(
  `^[^\\p{L}]*(?:but )?(?:(?:is|are|stays?|remains?) )?(?:read.?only|only (?:for )?(?:read|import)|for reference|reference only|off.limits|frozen|forbidden|not allowed|unchanged|untouched|as it is|只读|(?:${DO_NOT_CHANGE}|(?:must|may|should) not be ${CHANGE}|must stay (?:as it is|unchanged))(?: it| this(?: file)?)?[^\\p{L}]*$)`,
  'iu',
);
/** "the loop in `a.py`" names the file as "`a.py` (the loop)" does. */
const PART_OF =
  /^(?!.*\b(?:that|which|what\w*|\w+ed|by|from|as|like|see|live\w*|is|are)\b)(?:\S+ ){1,6}(?:in|under|inside|within)$/i;

/** Under Forbidden these may be about less than a whole file: "`a.py`'s API", "data format". */
const PART_ONLY = /^[a-z]+ |^\S+ (?:['’]s$|的|中)/;

const excepts = (text: string, { allows }: List) => EXCEPT.test(text) || (allows ? NEGATION : PERMISSION).test(text);

/** Whether a heading or a lead-in turns the list below it around, as "But do not touch:" does under Allowed. */
export function turnsAround(text: string, list: List): boolean {
  return excepts(text.replace(/[:：*]+$/, ''), list) || (list.allows && FOR_READING.test(text));
}

/** The paths that a piece starts with, and the words on either side of them. */
function headOf(words: string[], list: List, isInProse: boolean) {
  const isLeadIn = (word: string) => LEAD_IN.test(word) || (!list.allows && FORBIDDING.test(word));
  const pathAt = (at: number) => {
    const next = words[at + 1];
    // Under Forbidden, whatever a piece starts with counts if it can be a file: "tests since they judge it".
    const word = words[at] ?? '';
    if (at === 0 && !list.allows && !isInProse && (list.exists(word) || /^`[\w-]+`$/.test(word)))
      return pathIn(word, true, list.exists);
    const isAlone = next === undefined || MARK.test(next) || ENDS_ENTRY.test(next) || pathIn(next, false, list.exists);
    return pathIn(word, Boolean(isAlone) && !isInProse, list.exists);
  };
  let start = 0;
  while (start < words.length && isLeadIn(words[start] ?? '') && !pathAt(start)) start++;
  if (!pathAt(start) && !isInProse) {
    const label = words.findIndex((word) => MARK.test(word));
    const first = words.findIndex(
      (word, at) => /^(?:in|under|inside|within)$/.test(words[at - 1] ?? '') && pathIn(word, false, list.exists),
    );
    if (label > 0 && pathAt(label + 1)) start = label + 1;
    else if (list.allows && PART_OF.test(words.slice(0, Math.max(first, 0)).join(' '))) start = first;
  }
  const head: string[] = [];
  for (let path = pathAt(start); path; path = pathAt(start + head.length)) head.push(path);
  if (head.length === 0) return { lead: [], head, tail: words };
  return { lead: words.slice(0, start), head, tail: words.slice(start + head.length) };
}

/** The paths in running text. An exception in brackets ends with them. */
function mentionsIn(words: string[], list: List, isExcepted: boolean): Named[] {
  const clauses = [{ text: '', isExcepted }];
  return words.flatMap((word): Named[] => {
    if (/^[(（]$/.test(word)) clauses.push({ text: '', isExcepted: clauses.at(-1)?.isExcepted ?? false });
    else if (/^[)）]$/.test(word) && clauses.length > 1) clauses.pop();
    const clause = clauses.at(-1) ?? { text: '', isExcepted };
    const written = pathIn(word, false, list.exists);
    if (written) return [{ written, role: clause.isExcepted ? 'exception' : 'mention' }];
    clause.text = `${clause.text.slice(-20)} ${word}`;
    clause.isExcepted ||= excepts(`${clause.text} `, list);
    return [];
  });
}

/** `isTurned`: a line above has said that what follows is not on the list. */
export function readList(text: string, list: List, isTurned: boolean): Listed {
  const listed: Listed = { paths: [], asides: [], prose: [] };
  /** What goes on from one piece to the next: an exception, a description of an entry, a run of mentions. */
  let [isExcepting, isDescribing, isMentioning] = [isTurned, false, false];
  let latest: Named[] = [];

  const isEntry = ({ after }: Piece, words: string[], lead: string[], tail: string[]) => {
    const [next] = tail;
    if (next !== undefined && MARK.test(next) && list.allows) return true;
    if (isMentioning || (isDescribing && after === 'and')) return false;
    if (!list.allows && next !== undefined && !ENDS_ENTRY.test(next) && PART_ONLY.test(`${words[0]} ${next}`))
      return false;
    const startsSentence = after === 'stop' || isDescribing || lead.some((word) => MARK.test(word));
    return !startsSentence || next === undefined || MARK.test(next) || ENDS_ENTRY.test(next);
  };

  for (const piece of piecesOf(text)) {
    if (piece.after === 'stop') [isExcepting, isMentioning] = [isTurned, false];
    const words = wordsOf(piece.text, list.exists);
    const { lead, head, tail } = headOf(words, list, isDescribing || isMentioning);
    const opening = (head.length > 0 ? lead : words.slice(0, 3)).join(' ');
    isExcepting ||=
      head.length > 0 ? turnsAround(opening, list) : /^(?:but|not|never|do not|don.t)\b/i.test(opening) && list.allows;
    const role = isExcepting ? 'exception' : isEntry(piece, words, lead, tail) ? 'entry' : 'mention';
    const own = head.map((written): Named => ({ written, role }));
    const mentions = mentionsIn(tail, list, isExcepting);
    if (own.length > 0) latest = own;
    if (list.allows && HANDS_OFF.test(tail.join(' '))) for (const path of latest) path.role = 'exception';
    listed.paths.push(...own, ...mentions);

    const hasEntry = own.some((path) => path.role === 'entry');
    if (list.allows && hasEntry && mentions.length === 0 && /\b(?:but|except|excluding)\b/i.test(piece.text))
      listed.prose.push(piece.text);
    else if (hasEntry ? lead.length + tail.length > 0 : isDescribing && own.length === 0)
      listed.asides.push(piece.text);
    else if (!hasEntry)
      (list.allows || own.length + mentions.length === 0 ? listed.prose : listed.asides).push(piece.text);
    const open = tail.join(' ').replace(/[(（].*[)）]/, '');
    const endsInPath = tail.length === 0 ? role !== 'entry' : pathIn(tail.at(-1) ?? '', false, list.exists) !== null;
    isExcepting ||= EXCEPT.test(open) || (endsInPath && mentions.at(-1)?.role === 'exception');
    isMentioning = endsInPath;
    if (hasEntry) isDescribing = wordsOf(open, () => false).some((word) => MARK.test(word));
  }
  return listed;
}
