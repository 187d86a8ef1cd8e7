import stripAnsi from 'strip-ansi';
import { readFrontMatter } from '../text/front-matter.js';
import { wholeLines } from '../text/markdown.js';
import { type Block, blocksOf } from '../text/markdown-blocks.js';
import { oneLine } from '../text/text.js';

export interface Requirement {
  /** The PRD's own label, such as `FR-2`. One that has none gets the next free `R` number. */
  id: string;
  text: string;
}

type Found = { id: string | null; text: string };

interface Section {
  /** Under a heading such as "Requirements". */
  isWanted: boolean;
  /** Under a heading such as "Non-goals". */
  isExcluded: boolean;
  /** Under a heading such as "Constraints" or "Non-goals", which holds for all of the work. */
  isBinding: boolean;
  /** Under a heading that is itself a labelled requirement, so that its lists are only detail. */
  isDetail: boolean;
  heading: string;
  depth: number;
  blocks: Block[];
}

const WANTED = /requirement|\bfeatures?\b|user stor|\bscope\b|must[ -]have|\bfunctional|需求|功能|用户故事/i;
const EXCLUDED =
  /non[ -]?goals?|out[ -]of[ -]scope|not in scope|won['’]t (?:have|do)|open questions|future (?:work|features|ideas)|^\W*(?:future|later)\W*$|非目标|范围外|不做|待定|开放问题/i;
const BINDING =
  /constraints?\b|non[ -]?goals?|non[ -]?functional|out[ -]of[ -]scope|not in scope|won['’]t (?:have|do)|约束|限制|非目标|非功能|范围外|不做/i;
const NUMBER = String.raw`\d+(?:\.\d+)*[a-z]?(?![\dA-Za-z])`;
const KNOWN_LABEL = new RegExp(
  String.raw`^\[?((?:(?:N?FR|REQ|RQ|US|UC|[BST]?R|F)(?:-[A-Z]+)?[-_]?|(?:Requirement|Story|Feature|需求) ?)${NUMBER})`,
);
// Without the punctuation after it, "UTF-8 is the default" would have a label.
const ANY_LABEL = new RegExp(String.raw`^\[?([A-Z]+-${NUMBER})(?=\s*[\]:：|)—–]|\.\s)`);
const LINE_START = /^(?:[|•\s]|\[[ xX]\]|\d+(?:\.\d+)*[.)、]?\s)+/;
const TYPED_ITEM = /^(?:•|\d+、|\d+(?:\.\d+)+\.?\s|[(（]\d+[)）])\s*/;
const TABLE_RULE = /^\|?[\s:|-]*-\s*:?\s*\|[\s:|-]*$/;

/** `FR-01` and `fr1` are one label. */
function plain(id: string): string {
  return id.toUpperCase().replace(/[\s_#-]+|(?<![\d.])0+(?=\d)/g, '');
}

function labelled(line: string, isWanted: boolean): Found | null {
  const text = line.replace(LINE_START, '').replace(/^`([^`\s]+)`/, '$1');
  const [whole, id] = KNOWN_LABEL.exec(text) ?? (isWanted ? ANY_LABEL.exec(text) : null) ?? [];
  return whole && id ? { id, text: text.slice(whole.length).replace(/^[\s\]:：|.)、—–-]+/, '') } : null;
}

/** A line that is only "Requirements:" heads a section too. */
function headingOf(block: Block): { heading: string; depth: number } | null {
  const [heading = '', ...more] = wholeLines(block);
  if (block.type === 'heading') return { heading, depth: block.depth };
  const isBold = /^(\*\*|__).*\1$/.test(block.text);
  const isShort = block.type === 'paragraph' && more.length === 0 && heading.length < 40;
  const names = [WANTED, EXCLUDED, BINDING].some((name) => name.test(heading));
  return isShort && names && (isBold || /[:：]$/.test(heading)) ? { heading, depth: 7 } : null;
}

function sectionsOf(blocks: Block[]): Section[] {
  const none = { isWanted: false, isExcluded: false, isBinding: false, isDetail: false };
  const top: Section = { ...none, heading: '', depth: 0, blocks: [] };
  const sections = [top];
  let around: Section[] = [];
  const headings = blocks.map(headingOf);
  const [first, ...others] = headings.filter((heading) => heading !== null);
  // "Product requirements" over the whole document does not make every list in it one of requirements.
  const title = others.length > 0 && others.every(({ depth }) => depth > (first?.depth ?? 0)) ? first : null;
  const isTitle = (named: unknown) => named === title && title?.depth === 1;
  for (const [index, block] of blocks.entries()) {
    const named = headings[index];
    if (!named) sections.at(-1)?.blocks.push(block);
    if (!named || isTitle(named)) continue;
    around = around.filter(({ depth }) => depth < named.depth);
    const parent = around.at(-1) ?? top;
    const isRequirement = labelled(named.heading, parent.isWanted) !== null;
    const section = {
      ...named,
      isWanted: parent.isWanted || WANTED.test(named.heading),
      isExcluded: parent.isExcluded || (!isRequirement && EXCLUDED.test(named.heading)),
      isBinding: parent.isBinding || (!isRequirement && BINDING.test(named.heading)),
      isDetail: parent.isDetail || isRequirement,
      blocks: [],
    };
    sections.push(section);
    around.push(section);
  }
  return sections;
}

/** List items, table rows and typed items, each as its lines. Prose is not `listed`. */
function entriesOf(block: Block): { lines: string[]; listed: boolean }[] {
  if (block.type === 'list') return block.children.map((item) => ({ lines: wholeLines(item), listed: true }));
  const lines = wholeLines(block);
  const rule = lines.findIndex((line) => TABLE_RULE.test(line));
  if (rule > 0) return lines.slice(rule + 1).map((row) => ({ lines: [row], listed: true }));
  if (!lines.some((line) => TYPED_ITEM.test(line))) return [{ lines, listed: false }];
  return lines.map((line) => ({ lines: [line.replace(TYPED_ITEM, '')], listed: TYPED_ITEM.test(line) }));
}

/** A line with no label goes on from the one before. */
function labelledIn(lines: string[], isWanted: boolean): Found[] {
  const found: Found[] = [];
  for (const line of lines) {
    const [next, last] = [labelled(line, isWanted), found.at(-1)];
    if (next) found.push(next);
    else if (last) last.text += ` ${line}`;
  }
  return found;
}

function foundIn({ heading, blocks, isWanted, isDetail }: Section, takesLists: boolean): Found[] {
  const entries = blocks.flatMap(entriesOf);
  const own = labelled(heading, isWanted);
  const found = entries.flatMap(({ lines, listed }) => {
    const inside = labelledIn(lines, isWanted);
    const counts = inside.length === 0 && listed && takesLists && !isDetail;
    return counts ? [{ id: null, text: lines.join(' ').replace(LINE_START, '') }] : inside;
  });
  const prose = entries[0]?.lines.join(' ') ?? '';
  if (own) return [{ ...own, text: own.text || prose }, ...found];
  const isTopic = isWanted && !isDetail && found.length === 0 && prose && !WANTED.test(heading);
  return isTopic ? [{ id: null, text: `${heading}: ${prose}` }] : found;
}

function contentOf(pasted: string): string {
  const markdown = stripAnsi(pasted).replace(/\r\n?/g, '\n');
  return markdown.slice(readFrontMatter(markdown).end);
}

/** A PRD's constraints and non-goals, as they are written. */
export function bindingPartOf(pasted: string): string {
  const markdown = contentOf(pasted);
  return sectionsOf(blocksOf(markdown))
    .filter(({ isBinding }) => isBinding)
    .flatMap(({ heading, blocks }) => [`**${heading}**`, ...blocks.map(({ start, end }) => markdown.slice(start, end))])
    .join('\n\n');
}

/** The requirements of a PRD, however it lays them out. One that is all prose has none. */
export function requirementsIn(pasted: string): Requirement[] {
  const sections = sectionsOf(blocksOf(contentOf(pasted))).filter(({ isExcluded }) => !isExcluded);
  const named = sections.flatMap((section) => foundIn(section, section.isWanted));
  const found = named.length > 0 ? named : sections.flatMap((section) => foundIn(section, true));
  const taken = new Set(found.flatMap(({ id }) => (id ? plain(id) : [])));
  const requirements = new Map<string, Requirement>();
  let number = 1;
  for (const { id: written, text } of found) {
    while (!written && taken.has(`R${number}`)) number++;
    const id = written ?? `R${number++}`;
    const tidy = oneLine(text.trimEnd().replace(/\|$/, ''), 300);
    // A label that comes again is a mention, as in a table of milestones.
    if (tidy && !requirements.has(plain(id))) requirements.set(plain(id), { id, text: tidy });
  }
  return [...requirements.values()];
}

/** The requirement that an agent means by `FR-1`, `fr1` or, where only one has that number, `1`. */
export function requirementNamed(requirements: Requirement[], written: string): Requirement | undefined {
  const numbered = requirements.filter(({ id }) => plain(id).replace(/^\D+/, '') === plain(written));
  return requirements.find(({ id }) => plain(id) === plain(written)) ?? (numbered[1] ? undefined : numbered[0]);
}
