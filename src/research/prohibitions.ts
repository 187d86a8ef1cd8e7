// Prose outside the lists of files that says that a file is not to change.

import type { Paragraph } from './paragraphs.js';
import { CHANGE, DO_NOT_CHANGE } from './path-list.js';
import { pathIn, withoutBold, wordsOf } from './path-words.js';

export interface Prohibition {
  written: string;
  /** `certain`: said of the whole file. `likely`: said in the same clause. `nearby`: said in the same paragraph. */
  strength: 'certain' | 'likely' | 'nearby';
}

const CLAUSE_END =
  /(?<=[^\s.])[.!?](?=\s|$)|[;；。！？]|,? (?:but|however,?|though) |[，,]?但是?| (?=without )|, and (?=do |don|never|leave)/i;
const STATE = 'read.?only|off.limits|frozen|locked|protected|forbidden|immutable|只读的?';
const UNCHANGED = 'alone|untouched|unchanged|unmodified|intact|as (?:it )?is|as they are';
const IS_FIXED = [
  `(?:(?:is|are|stays?|remains?|是) ?)?(?:strictly )?(?:${STATE})`,
  `(?:(?:must|may|should|shall|can) ?(?:not|never)|\\w+n['’]t|(?:is|are) (?:not|never)(?: allowed)? to) (?:be )?${CHANGE}`,
  `(?:(?:must|should|has to|have to) )?(?:stays?|remains?|be left) (?:${UNCHANGED})`,
  DO_NOT_CHANGE,
  '不(?:可以?|允许|许)(?:修改|改动)|保持不变',
].join('|');
const FORBIDS = `${IS_FIXED}|no (?:changes|edits) to|hands off|(?:are|is) not allowed to ${CHANGE}`;
const FILLER = String.raw`(?:(?:please|also|note|important|that|you|the|these|following|agents?|files?|folders?|请|文件|[^\p{L}§]+) ?){0,6}`;
const REASON = String.raw`(?:[^\p{L}§]*$| (?:because|since|as|at all|ever|[:：(（—–-])(?: [^§]*)?$)`;
/** In a clause whose paths are written as `§`. */
const CERTAIN = new RegExp(
  `^${FILLER}(?:(?:${FORBIDS}) ?${FILLER}§|§ ${FILLER}(?:${IS_FIXED})|(?:leave|keep) ${FILLER}§ (?:${UNCHANGED}))${REASON}`,
  'iu',
);
const LEADS_IN = new RegExp(`^${FILLER}(?:${FORBIDS}) ?${FILLER}$`, 'iu');
const ENTRY = new RegExp(`^§${REASON}`, 'iu');
const NEGATIVE = String.raw`\b(?:not|never|no|nothing|cannot|avoid|without|except|\w+n['’]t)\b`;
const ALTERS = String.raw`\b(?:modif|chang|touch|edit|alter|(?:re|over)?writ|delet|remov|renam|updat)`;
const FORBIDDING = new RegExp(
  `${NEGATIVE}.{0,80}${ALTERS}|${ALTERS}.{0,80}(?:${NEGATIVE}|prohibited)|\\b(?:${UNCHANGED}|hands off|out of (?:scope|bounds))\\b|${STATE}|[不勿禁别].{0,20}[改动变]`,
  'iu',
);

/** `exists` tells the names that are files, though they do not look like it. */
export function prohibitionsIn({ text, leadIn }: Paragraph, exists: (path: string) => boolean): Prohibition[] {
  const flat = withoutBold(text)
    .replace(/^\||\|$/g, '')
    .replaceAll('|', ' — ')
    .replace(/\s+/g, ' ');
  if (!FORBIDDING.test(flat) && !FORBIDDING.test(leadIn)) return [];
  const isListed = LEADS_IN.test(leadIn.slice(0, 200));
  const clauses = flat.split(CLAUSE_END).map((clause) => {
    const words = wordsOf(clause.trim(), exists).map((word) => ({ word, path: pathIn(word, false, exists) }));
    const skeleton = words
      .map(({ word, path }) => (path ? '§' : word))
      .join(' ')
      .replace(/§(?: (?:(?:and|n?or|[和或与及]) )?§)+/g, '§')
      .replace(/[^\p{L}§]{9,}/gu, ' — ');
    const isCertain = CERTAIN.test(skeleton) || (isListed && ENTRY.test(skeleton));
    return {
      paths: [...new Set(words.flatMap(({ path }) => path ?? []))],
      isCertain,
      forbids: FORBIDDING.test(skeleton),
    };
  });
  const isNearby = FORBIDDING.test(leadIn) || clauses.some(({ isCertain, forbids }) => forbids && !isCertain);
  return clauses.flatMap(({ paths, isCertain, forbids }) => {
    const strength = isCertain ? 'certain' : forbids ? 'likely' : isNearby ? 'nearby' : null;
    return strength ? paths.map((written): Prohibition => ({ written, strength })) : [];
  });
}
