// The part of a research file that is read, as lines.
import { UserError } from '../domain/text/problems.js';
import { readTextFile } from '../system/text-file.js';
import { keyOfHeading, plainName } from './keys.js';
import { type Line, linesOf } from './lines.js';

export interface Input {
  text: string;
  lines: Line[];
  /** It has the layout of pi-autoresearch. */
  isPi: boolean;
  notices: string[];
}

const HISTORY = /^(?:(?:experiment|iteration)?history|(?:实验|迭代)?历史(?:记录)?|实验记录)$/;
const SETTINGS = /^(?:constraints|settings|config(?:uration)?|searchspace|rules|约束|设置)$/;
const MOST_CHARACTERS = 32_000;

const isHistory = (title: string) => HISTORY.test(plainName(title));
const sizeOf = (text: string) => text.replace(/\n+/g, '\n').length;

/** A section of pi's page that its agent fills as it goes, such as "What's Been Tried". */
export function isNotes(heading: string): boolean {
  return !keyOfHeading(heading, true) && !SETTINGS.test(plainName(heading));
}

/** The History table grows without end, so its rows go before the parser sees them. Line numbers stay. */
function withoutHistoryRows(text: string): string {
  const title = [...text.matchAll(/^ {0,3}(?:(#+) |\*\*).*/gm)].find(([line]) => isHistory(line));
  if (!title) return text;
  const length = text.slice(title.index).search(new RegExp(`\\n#{1,${title[1]?.length ?? 6}} |$`));
  const end = title.index + length;
  return text.slice(0, title.index) + text.slice(title.index, end).replace(/^\|\s*\d.*$/gm, '') + text.slice(end);
}

/** Notes grow without end too. Those that do not fit are left out, from the longest down. */
function withNotesThatFit(text: string): string {
  const sections = text.split(/^(?=## )/m).map((section) => ({ section }));
  const notes = sections.filter(({ section }) => section.startsWith('## ') && isNotes(section.replace(/\n.*/s, '')));
  let excess = sizeOf(text) - MOST_CHARACTERS;
  for (const note of notes.sort((a, b) => b.section.length - a.section.length)) {
    if (excess <= 0) break;
    excess -= sizeOf(note.section) - 1;
    note.section = note.section.replace(/[^\n]+/g, '');
  }
  return sections.map(({ section }) => section).join('');
}

function linesOutsideHistory(input: string): Line[] {
  let historyDepth = 0;
  return linesOf(input).filter((line) => {
    if (line.kind === 'heading' && (historyDepth === 0 || line.depth <= historyDepth)) {
      historyDepth = isHistory(line.text) ? line.depth : 0;
    }
    return historyDepth === 0 && !/^\|[-:| ]+$/.test(line.text);
  });
}

function hasPiLayout(name: string, text: string): boolean {
  if (/(?:^|[/.])(?:autoresearch|auto\/prompt)\.md$/.test(name)) return true;
  return /^#+ how to run/im.test(text) && /^#+ files in scope/im.test(text) && !/^\W{0,9}evaluator\b/im.test(text);
}

export function readInput(path: string, name: string): Input {
  const all = withoutHistoryRows(readTextFile(path, { maxBytes: 64 * 2 ** 20 }).text);
  const isPi = hasPiLayout(name, all);
  const fitted = isPi ? withNotesThatFit(all) : all;
  if (sizeOf(fitted) > MOST_CHARACTERS) {
    const cause = `${name} has more than ${MOST_CHARACTERS} characters outside its History table.`;
    throw new UserError({ cause, fix: 'It goes into every prompt: move background to a file that it names.' });
  }
  const notices = fitted === all ? [] : [`${name} is too long for a prompt, so its longest notes are left out.`];
  const text = fitted.trimEnd();
  return { text, lines: linesOutsideHistory(text), isPi, notices };
}
