import { isDeepStrictEqual } from 'node:util';
import type * as z from 'zod';
import { flagOf } from '../config/overrides.js';
import type { Problem } from '../domain/text/problems.js';
import { oneLine } from '../domain/text/text.js';
import type { Given, ResearchDocument } from './document.js';
import type { ResearchFlags } from './flags.js';
import { KEYS, type Key, labelOf } from './keys.js';
import { unwrapped, whole, withAside } from './lines.js';
import type { Paragraph } from './paragraphs.js';

const NONE = whole('none|n/a|null|nothing|no limit|unlimited|无|没有|不限|无限制?');
const DEFAULT = whole('default|auto|calibrated|[-—–]|自动');

function says(word: RegExp, { key, text }: Given): boolean {
  const { value, aside } = withAside(text.replace(/[.。]$/, ''));
  if (key === 'forbidden' && /`|\w[./]\w/.test(aside)) return false;
  return word.test(unwrapped(value).replace(/^[_*(（]{1,4}|[_*)）.。]{1,4}$/g, ''));
}

export const quoted = (text: string) => `"${oneLine(text, 80)}"`;

/** What the file and the flags say under each key, and all that reading it has to report. */
export class Sheet {
  readonly advice: string[];
  readonly paragraphs: Paragraph[];
  readonly notices: string[];
  readonly problems: Problem[];
  private given: Given[];

  constructor(document: ResearchDocument | null, flags: ResearchFlags) {
    this.advice = [...(document?.advice ?? [])];
    this.paragraphs = document?.paragraphs ?? [];
    this.notices = [...(document?.notices ?? [])];
    this.problems = [...(document?.problems ?? [])];
    const fromFlags = KEYS.flatMap(({ name: key }) =>
      [key === 'budget' || key === 'howToRun' ? [] : (flags[key] ?? [])]
        .flat()
        .map((value): Given => ({ key, text: String(value).trim(), form: 'flag', where: flagOf(key) })),
    );
    this.given = [...fromFlags, ...(document?.given ?? [])];
  }

  /** For a value that was written as part of another key's. */
  add(given: Given): void {
    this.given.push(given);
  }

  dropFromFile(...keys: Key[]): void {
    this.given = this.given.filter(({ key, form }) => form === 'flag' || !keys.includes(key));
  }

  isFlag(key: Key): boolean {
    return this.given.some((given) => given.key === key && given.form === 'flag');
  }

  /** A flag hides what the file says. */
  private written(key: Key): Given[] {
    const isFlag = this.isFlag(key);
    return this.given.filter((given) => given.key === key && (given.form === 'flag') === isFlag && given.text !== '');
  }

  /** "none" is no value, so `--guard none` turns the file's guard off. */
  all(key: Key): Given[] {
    return this.written(key).filter((given) => !says(NONE, given) && !says(DEFAULT, given));
  }

  /** For a key whose default is not "none". */
  isTurnedOff(key: Key): boolean {
    return this.written(key).some((given) => says(NONE, given));
  }

  refuse({ where, key, text, form }: Given, fix: string): void {
    const subject = form === 'flag' ? where : `${where}: ${labelOf(key)}`;
    this.problems.push({ cause: `${subject} cannot be ${quoted(text)}.`, fix });
  }

  /** The one value that all of `found` agree on. */
  agreed<T>(found: { given: Given; value: T }[]): T | null {
    const [first] = found;
    const other = found.find(({ value }) => !isDeepStrictEqual(value, first?.value))?.given;
    if (first && other) {
      const { key, text, where } = first.given;
      const cause = `${other.where}: ${labelOf(key)} is ${quoted(other.text)}, but ${quoted(text)} at ${where}.`;
      this.problems.push({ cause, fix: 'Keep one of them.' });
    }
    return first?.value ?? null;
  }

  /** The single value of a key. Sentences beside it under a heading are advice. */
  one<T>(key: Key, schema: z.ZodType<T>): T | null {
    const read = this.all(key).map((given) => {
      const text = unwrapped(withAside(given.text.replace(/\s+/g, ' ').replace(/[.。;；]$/, '')).value);
      return { given, result: schema.safeParse(text.replaceAll('`', '').normalize('NFKC')) };
    });
    const found = read.flatMap(({ given, result }) => (result.success ? [{ given, value: result.data }] : []));
    for (const { given, result } of read) {
      if (result.success) continue;
      if (given.underHeading && found.length > 0) this.advice.push(given.text);
      else if (given.isOptional) this.unenforced(given, given.text, 'A value');
      else this.refuse(given, `Use ${result.error.issues[0]?.message}.`);
    }
    return this.agreed(found);
  }

  /** Prose where a command or a path could have been. */
  unenforced({ where, key }: Given, text: string, expected: string): void {
    this.advice.push(`${labelOf(key)}: ${text}`);
    const subject = `${where}: ${quoted(text)} under ${labelOf(key)}`;
    this.notices.push(`${subject} is prose: it is told to the agent, and not enforced. ${expected} goes in backticks.`);
  }
}
