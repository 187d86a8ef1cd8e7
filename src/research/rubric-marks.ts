// How an owner says that a case is held out.
const HELD_OUT = String.raw`(?:held|hold)[\s_-]?out|留出集?|保留集`;
const IN_BRACKETS = String.raw`[*_]{0,2}[(\[（【][*_]{0,2}(?:${HELD_OUT})(?: case)?[*_]{0,2}[)\]）】][*_]{0,2}`;
/** First or last in the text: in brackets, or set off by a colon or a dash. Or all of it. */
const MARK = new RegExp(
  String.raw`^(?:${IN_BRACKETS}[:：]?|[*_]{0,2}(?:${HELD_OUT})[*_]{0,2}(?:[:：][*_]{0,2}|\s[—–-]\s|$))|(?:${IN_BRACKETS}|\s[—–-]\s(?:${HELD_OUT}))$`,
  'i',
);

export function withoutMark(written: string): { text: string; isMarked: boolean } {
  const isMarked = MARK.test(written);
  return { text: isMarked ? written.replace(MARK, '').trim() : written, isMarked };
}

/** Such as "Held out", "Holdout cases" or "Cases (held out)". */
export function isHeldOutHeading(label: string, namesCases: (rest: string) => boolean): boolean {
  const rest = label.replace(new RegExp(HELD_OUT, 'i'), '');
  return rest !== label && (!/\p{L}/u.test(rest.replace(/\([^()]*\)|\bset\b/gi, '')) || namesCases(rest));
}
