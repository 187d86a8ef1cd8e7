import * as z from 'zod';
import type { Bound, Limit, Research } from '../domain/experiment/research.js';
import type { Given } from './document.js';
import { whole, withAside } from './lines.js';
import { NUMBER, numberOf, UNIT } from './settings.js';
import type { Sheet } from './sheet.js';

const COMPARISONS: [Bound['comparison'], string][] = [
  ['<=', '<=|=<|&lt;=|≤|at most|不超过|不高于|小于等于'],
  ['>=', '>=|=>|&gt;=|≥|at least|至少|不低于|大于等于'],
  ['<', '<|&lt;|under|below|less than|小于|低于'],
  ['>', '>|&gt;|over|above|more than|大于|高于'],
];
const SIGN = COMPARISONS.map(([, words]) => words).join('|');
const AMOUNT = ` ?(${NUMBER}) ?(${UNIT})?`;
const TARGET = whole(`(?:[\\w.-]+ ?(?=[<>≤≥]))?\\\\?(${SIGN})?${AMOUNT}`);
const NAME = String.raw`(?:(?:peak|max|min|mean|median|total|p\d+) )?[\p{L}_][\p{L}\p{N}_.@/%-]{0,59}?`;
/** A comparison in words needs a space before it, or `rollover 5` would be a limit on `roll`. */
const LIMIT = whole(`(${NAME}):?(?: |(?![a-z]))(?:must (?:be|stay) )?\\\\?(${SIGN})${AMOUNT}`);
const BETWEEN =
  /,(?!\d)|[;、。\n]|\.\s|\s(?:and|&&?)\s|且|和|\s(?=(?:because|since|so|as|for|on|in|during|when|to)\s)/i;
/** It was meant as a limit, though it is none. */
const ATTEMPT = /^(?:\S+ ?(?:[<>≤≥]|==? ?\d)|\S+_\S+ .*\d|[\d.]+ ?\S* ?[<>≤≥])/;

function boundOf(sign = '', digits = '', unit = '') {
  const comparison = COMPARISONS.find(([, words]) => whole(words).test(sign))?.[0];
  return { comparison, value: numberOf(digits), ...(unit && { unit }) };
}

export const target = z
  .string()
  .regex(TARGET, { error: 'a comparison and one number with a decimal point, such as < 0.5 or >= 90' })
  .transform((text) => boundOf(...(TARGET.exec(text) ?? []).slice(1)));

function limitIn(piece: string): Limit | null {
  const [, name, ...parts] = LIMIT.exec(piece) ?? [];
  const { comparison, ...amount } = boundOf(...parts);
  return name && comparison ? { name, comparison, ...amount } : null;
}

function piecesOf({ text }: Given): string[] {
  return text
    .normalize('NFKC')
    .replace(/^\[(.*)\]$/, '$1')
    .replace(/[`"']|\*\*|\\(?=_)|\([^()<>≤≥]*\)|\s#.*/g, '')
    .replace(/^\|([^|]*)\|([^|]*)\|.*/, '$1 $2')
    .split(BETWEEN)
    .map((piece) => withAside(piece.replace(/\s+/g, ' ').trim()).value.replace(/^(?:and|-) |\.$/g, ''))
    .filter(Boolean);
}

/** A section of this name may also be plain advice, so only what sets out to be a limit has to be one. */
export function readLimits(sheet: Sheet, scorer: Research['scorer'] | null): Limit[] {
  return sheet.all('limits').flatMap((given) => {
    const pieces = piecesOf(given);
    const limits = pieces.flatMap((piece) => limitIn(piece) ?? []);
    const prose = pieces.filter((piece) => !limitIn(piece));
    const isAttempt = (piece: string) => ATTEMPT.test(piece) || (!given.underHeading && /[<>≤≥]/.test(piece));
    if (prose.some((piece) => given.form === 'flag' || isAttempt(piece))) {
      sheet.refuse(given, 'Give the name that the evaluator prints, a comparison and a number: `memory_mb < 500`.');
    } else if (limits.length > 0 && scorer?.kind === 'rubric') {
      sheet.refuse(given, 'A limit bounds a number that an evaluator prints. With a rubric, write it as a veto.');
    } else if (prose.length > 0 && (!given.underHeading || /\d/.test(prose.join()))) {
      sheet.unenforced(given, given.text, 'A limit, such as `memory_mb < 500`,');
    } else if (prose.length > 0) sheet.advice.push(given.text);
    return limits;
  });
}
