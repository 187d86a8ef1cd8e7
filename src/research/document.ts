import { readFrontMatter } from '../domain/text/front-matter.js';
import { type Problem, UserError } from '../domain/text/problems.js';
import { fenced } from '../domain/text/text.js';
import { readTextFile } from '../system/text-file.js';
import { KEYS, type Key, misspelt, named, plainName } from './keys.js';
import { type Line, labelled, linesOf } from './lines.js';

/** One paragraph, list item or code block of a key's value, or one flag. */
export interface Given {
  key: Key;
  text: string;
  form: 'text' | 'code' | 'flag';
  /** `research.md:12`, or the flag. */
  where: string;
  /** It has no label of its own, only a heading above it. */
  underHeading?: boolean;
  /** It stands on its key's own line. */
  labelled?: boolean;
}

export interface ResearchDocument {
  title: string | null;
  given: Given[];
  advice: string[];
  notices: string[];
  problems: Problem[];
}

const HISTORY = /^(?:(?:experiment|iteration)?history|(?:实验|迭代)?历史(?:记录)?|实验记录)$/;
/** Under `## Evaluator`, `Command:` is the evaluator. */
const OWN_VALUE = /^(?:name|command|file|files|value|名称|命令|文件)$/;
/** What leaves a section becomes advice, and no agent may be told about the holdout. */
const OWNS_SUBHEADINGS: Key[] = ['goal', 'holdout'];
const COMPARISON = /^[`*\s]*(?:[<>≤≥＜＞]|(?:小于|大于|低于|高于|不超过|至少)\s*\d|[\d.]+[%`*\s]*$)/;
const NO_COLON = /^([\p{L}*_ ]{2,40}?)\s*(?:=|[—–]\s|-\s|\s(?=`|[<>=\s]*\d\S*(?: \w+)?$))/u;
const MOST_CHARACTERS = 32_000;

/** 目标 is both "goal" and "target". */
function keyOf(label: string, value: string): Key | undefined {
  const key = /[./]\w/.test(label.replace(/[(（].*/, '')) ? undefined : named(label, KEYS);
  return key === 'goal' && COMPARISON.test(value) ? 'target' : key;
}

const isHistory = (title: string) => HISTORY.test(plainName(title));

/** The History table grows without end, so its rows go before the parser sees them. Line numbers stay. */
function withoutHistoryRows(text: string): string {
  const title = [...text.matchAll(/^ {0,3}(?:(#+) |\*\*).*/gm)].find(([line]) => isHistory(line));
  if (!title) return text;
  const length = text.slice(title.index).search(new RegExp(`\\n#{1,${title[1]?.length ?? 6}} |$`));
  const end = title.index + length;
  return text.slice(0, title.index) + text.slice(title.index, end).replace(/^\|\s*\d.*$/gm, '') + text.slice(end);
}

function inputOf(path: string, name: string): string {
  const input = withoutHistoryRows(readTextFile(path, { maxBytes: 64 * 2 ** 20 }).text);
  if (input.replace(/\n+/g, '\n').length > MOST_CHARACTERS) {
    const cause = `${name} has more than ${MOST_CHARACTERS} characters outside its History table.`;
    throw new UserError({ cause, fix: 'It goes into every prompt: move background to a file that it names.' });
  }
  return input.trimEnd();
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

/** Sorts each line of the file under the key that it belongs to. What belongs to none is advice. */
export function readDocument(path: string, name: string): ResearchDocument {
  const document: ResearchDocument = { title: null, given: [], advice: [], notices: [], problems: [] };
  let section: { key: Key; depth: number } | null = null;
  /** The last label, which owns what is nested in it. One with no value also owns the block after it. */
  let open: { key: Key; depth: number; empty: boolean } | null = null;
  /** What a wrapped line goes on. */
  let last: { text: string } | null = null;
  const prose: { text: string }[] = [];

  const input = inputOf(path, name);
  const lines = linesOutsideHistory(input);
  const bodyStart = input.slice(0, readFrontMatter(input).end).split('\n').length;
  const opening = lines.find(({ number }) => number >= bodyStart);

  for (const line of lines) {
    const where = `${name}:${line.number}`;
    const isHeading = line.kind === 'heading';
    const field = line.kind === 'code' ? null : labelled(line.text);
    const { label, value } = field ?? { label: isHeading ? line.text : '', value: '' };
    const isAtTop = line === opening || document.given.length === 0;
    const isTitle = isHeading && line.depth === 1 && document.title === null && isAtTop;
    const ownKey: Key | undefined = section && OWN_VALUE.test(plainName(label)) ? section.key : undefined;
    const key: Key | undefined = label ? (keyOf(label, value) ?? ownKey) : undefined;
    const add = (to: Key, text: string, underHeading = false) => {
      const given: Given = { key: to, text, form: line.kind === 'code' ? 'code' : 'text', where, underHeading };
      document.given.push(given);
      return given;
    };

    const meant = label && !key && !isTitle && !/[./`]/.test(label) ? misspelt(label, KEYS) : undefined;
    if (meant) document.problems.push({ cause: `${where}: unknown key "${label}".`, fix: `Did you mean "${meant}"?` });

    const [, unmarked = ''] = (line.kind !== 'code' && !field && NO_COLON.exec(line.text)) || [];
    if (unmarked && named(unmarked, KEYS) && section?.key !== 'goal' && !(line.kind === 'wrapped' && section)) {
      document.problems.push({ cause: `${where}: "${unmarked}" has no colon after it.`, fix: 'Write "Key: value".' });
    }

    if (isHeading) {
      if (isTitle && (!key || value)) document.title = line.text;
      if (key) section = { key, depth: line.depth };
      else if (section && (line.depth <= section.depth || !OWNS_SUBHEADINGS.includes(section.key))) section = null;
      if (key && value) add(key, value);
      [open, last] = [null, null];
    } else if (key) {
      open = { key, depth: line.depth, empty: !value };
      last = value ? Object.assign(add(key, value), { labelled: true }) : null;
    } else if (meant) {
      [open, last] = [null, null];
    } else if (line.kind === 'wrapped' && last && !field && !line.text.startsWith('|')) {
      last.text += `\n${line.text}`;
    } else if (open && (line.depth > open.depth || follows(line, open, field !== null))) {
      last = add(open.key, line.text);
      open.empty = false;
    } else if (section && (section.key === 'holdout' || !(field && open))) {
      open = null;
      last = add(section.key, line.text, true);
    } else {
      open = null;
      last = { text: line.kind === 'code' ? fenced(line.text) : line.text };
      if (/^(?:never|none|从不|无)$/i.test(value) || /^\|.*\|\s*(?:value|值)\s*\|$/i.test(line.text)) continue;
      prose.push(last);
      if (field && /^[`$]?\d\S*(?: \w+)?$/.test(value)) {
        document.notices.push(`${where}: "${label}" is not a setting. It is told to the agent, and not enforced.`);
      }
    }
  }
  document.advice = prose.map(({ text }) => text);
  return document;
}

/** Whether a line at the label's own depth is its value: a block in the same item, or what comes after a bare label. */
function follows(line: Line, open: { depth: number; empty: boolean }, hasLabel: boolean): boolean {
  if (line.kind === 'code') return open.empty || (open.depth > 0 && line.depth === open.depth);
  return open.empty && !hasLabel && (line.kind === 'wrapped' || open.depth === 0);
}
