import { readFrontMatter } from '../domain/text/front-matter.js';
import type { Problem } from '../domain/text/problems.js';
import { fenced } from '../domain/text/text.js';
import { isNotes, readInput } from './input.js';
import { KEYS, type Key, keyOfHeading, misspelt, named, plainName } from './keys.js';
import { type Line, labelled } from './lines.js';
import { type Paragraph, type PlacedLine, paragraphsIn } from './paragraphs.js';
import { DO_NOT_CHANGE } from './path-list.js';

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
  /** A subheading within a list of files. */
  isLeadIn?: boolean;
  /** A sentence from elsewhere in the file, which is told to the agent anyway: "Never edit `eval.py`". */
  isAdvice?: boolean;
  /** It may not have been meant as a setting, so it is advice if it cannot be read as one. */
  isOptional?: boolean;
}

export interface ResearchDocument {
  title: string | null;
  /** It has the layout of pi-autoresearch. */
  isPi: boolean;
  given: Given[];
  advice: string[];
  paragraphs: Paragraph[];
  notices: string[];
  problems: Problem[];
}

/** Under `## Evaluator`, `Command:` is the evaluator. */
const OWN_VALUE = /^(?:name|command|file|files|value|名称|命令|文件)$/;
const LISTS: Key[] = ['allowed', 'forbidden', 'holdoutFiles'];
const BACKGROUND = /note|background|tips|hints|ideas|说明|备注/i;
const COMPARISON = /^[`*\s]*(?:[<>≤≥＜＞]|(?:小于|大于|低于|高于|不超过|至少)\s*\d|[\d.]+[%`*\s]*$)/;
const NO_COLON = /^([\p{L}*_ ]{2,40}?)\s*(?:=|[—–]\s|-\s|\s(?=`|[<>=\s]*\d\S*(?: \w+)?$))/u;
const PROHIBITION = new RegExp(`^\\W*${DO_NOT_CHANGE}`, 'i');
const ONLY_A_PATH = /^(?:`[^`]+`|\S*[./]\S*\w\/?)[.,;]?$/;

interface Section {
  key: Key;
  depth: number;
}

/** A label, which owns what is nested in it. One with no value also owns the block after it. */
interface Label {
  key: Key;
  depth: number;
  /** It has had no value yet. */
  empty: boolean;
  /** It had no value on its own line. */
  isBare: boolean;
}

const isList = (owner: { key: Key } | null) => owner !== null && LISTS.includes(owner.key);

/** What leaves a section becomes advice. No agent may be told about the holdout, and no listed file may be lost. */
function ownsSubheading(key: Key, heading: string): boolean {
  return key === 'allowed' ? !BACKGROUND.test(heading) : ['goal', 'holdout', ...LISTS].includes(key);
}

/** 目标 is both "goal" and "target". */
function keyOf(label: string, value: string, within: Section | null, isPi: boolean): Key | undefined {
  const section = within?.key;
  const name = plainName(label);
  if (/[./]\w/.test(label.replace(/[(（].*/, ''))) return undefined;
  if (section === 'holdout' && name === 'files') return 'holdoutFiles';
  if (section && !LISTS.includes(section) && OWN_VALUE.test(name)) return section;
  const key = value ? named(label, KEYS) : keyOfHeading(label, isPi);
  return key === 'goal' && COMPARISON.test(value) ? 'target' : key;
}

/** Whether a line at the label's own depth is its value: a block in the same item, or what comes after a bare label. */
function follows(line: Line, open: Label, hasLabel: boolean): boolean {
  if (line.kind === 'code') return open.empty || (open.depth > 0 && line.depth === open.depth);
  if (open.empty && !hasLabel && (line.kind === 'wrapped' || open.depth === 0)) return true;
  // Files are often listed without an indent.
  if (!isList(open) || line.depth !== open.depth) return false;
  if (line.text.startsWith('|')) return open.isBare;
  if (open.key !== 'allowed' && (line.isInSameItem || (open.isBare && line.kind === 'wrapped'))) return true;
  const mayGoOn = open.isBare || open.key !== 'allowed';
  return (mayGoOn && ONLY_A_PATH.test(line.text)) || (open.isBare && /^(?:`|\S*[./]\w)/.test(line.text));
}

/** Whether a wrapped line belongs to the one above. With a label of its own, it does so only in a list of files. */
function goesOn(line: Line, above: string, owner: { key: Key } | null): boolean {
  const field = labelled(line.text);
  if (line.text.startsWith('|') || (field && !isList(owner))) return false;
  return !field || line.depth > 0 || /(?:[,，、]|\band)$/.test(above) || /[`./(]/.test(field.label);
}

/** A slip in a key, which would otherwise pass for prose. */
function slipIn(line: Line, label: string, hasColon: boolean, section: Key | undefined): Problem | null {
  const meant = label && !/[./`]/.test(label) ? misspelt(label, KEYS) : undefined;
  if (meant) return { cause: `unknown key "${label}".`, fix: `Did you mean "${meant}"?` };
  const [, unmarked = ''] = (line.kind !== 'code' && !hasColon && NO_COLON.exec(line.text)) || [];
  if (!unmarked || !named(unmarked, KEYS) || PROHIBITION.test(unmarked)) return null;
  const isProse = section === 'goal' || (line.kind === 'wrapped' && section);
  return isProse ? null : { cause: `"${unmarked}" has no colon after it.`, fix: 'Write "Key: value".' };
}

/** Sorts each line of the file under the key that it belongs to. What belongs to none is advice. */
export function readDocument(path: string, name: string): ResearchDocument {
  const { text: input, lines, isPi, notices } = readInput(path, name);
  const document: ResearchDocument = {
    title: null,
    isPi,
    given: [],
    advice: [],
    paragraphs: [],
    notices,
    problems: [],
  };
  let section: Section | null = null;
  let open: Label | null = null;
  /** What a wrapped line goes on. */
  let last: { text: string } | null = null;
  let isInNotes = false;
  const prose: { text: string }[] = [];
  const placed: PlacedLine[] = [];

  const bodyStart = input.slice(0, readFrontMatter(input).end).split('\n').length;
  const opening = lines.find(({ number }) => number >= bodyStart);

  for (const line of lines) {
    const where = `${name}:${line.number}`;
    const isHeading = line.kind === 'heading';
    const field = line.kind === 'code' ? null : labelled(line.text);
    const { label, value } = field ?? { label: isHeading ? line.text : '', value: '' };
    const isAtTop = line === opening || document.given.length === 0;
    const isTitle = isHeading && line.depth === 1 && document.title === null && isAtTop;
    if (isPi && isHeading && line.depth <= 2) isInNotes = !isTitle && isNotes(label);
    const written: Key | undefined = label ? keyOf(label, value, section, isPi) : undefined;
    // Below "Forbidden:", "Evaluator: `eval.py`" is one of the files.
    const isListed: boolean = !isHeading && open !== null && isList(open) && open.depth > 0 && line.depth > open.depth;
    const key: Key | undefined = isInNotes || (isListed && written && !LISTS.includes(written)) ? undefined : written;
    const add = (to: Key, text: string, more: Partial<Given> = {}) => {
      const given: Given = {
        key: to,
        text,
        form: line.kind === 'code' ? 'code' : 'text',
        where,
        isOptional: isPi,
        ...more,
      };
      document.given.push(given);
      return given;
    };

    placed.push({ line, where, isNote: isInNotes });
    const slip = written || isTitle || isPi || isListed ? null : slipIn(line, label, field !== null, section?.key);
    if (slip) document.problems.push({ ...slip, cause: `${where}: ${slip.cause}` });
    if (isInNotes && written && !['goal', 'metric', 'target', 'direction'].includes(written)) {
      notices.push(`${where}: "${label}" stands among notes, so it is no setting. A setting goes under Constraints.`);
    }

    if (isHeading) {
      if (isTitle && (!key || value)) document.title = line.text;
      if (key) section = { key, depth: line.depth };
      else if (section && (line.depth <= section.depth || !ownsSubheading(section.key, label))) section = null;
      else if (section && isList(section)) add(section.key, line.text, { isLeadIn: true });
      if (key && value) add(key, value, { labelled: isPi });
      [open, last] = [null, null];
    } else if (key) {
      open = { key, depth: line.depth, empty: !value, isBare: !value };
      last = value ? add(key, value, { labelled: true }) : null;
    } else if (slip && label) {
      [open, last] = [null, null];
    } else if (line.kind === 'wrapped' && last && goesOn(line, last.text, open ?? section)) {
      last.text += `\n${line.text}`;
    } else if (open && (line.depth > open.depth || follows(line, open, field !== null))) {
      last = add(open.key, line.text);
      open.empty = false;
    } else if (section && (section.key === 'holdout' || isList(section) || !(field && open))) {
      open = null;
      last = add(section.key, line.text, { underHeading: true });
    } else {
      open = null;
      const isProhibition = line.kind !== 'code' && !isInNotes && PROHIBITION.test(line.text);
      last = isProhibition
        ? add('forbidden', line.text, { isAdvice: true })
        : { text: line.kind === 'code' ? fenced(line.text) : line.text };
      if (/^(?:never|none|从不|无)$/i.test(value) || /^\|.*\|\s*(?:value|值)\s*\|$/i.test(line.text)) continue;
      prose.push(last);
      if (field && !isInNotes && /^[`$]?\d\S*(?: \w+)?$/.test(value)) {
        notices.push(`${where}: "${label}" is not a setting. It is told to the agent, and not enforced.`);
      }
    }
  }
  document.advice = prose.map(({ text }) => text);
  document.paragraphs = paragraphsIn(placed, document.given);
  return document;
}
