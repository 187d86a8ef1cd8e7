// Where an issue may hold flows: in its front matter, in a code block, or in a section of their own.
import type { FrontMatter } from '../text/front-matter.js';
import { type Block, blocksOf } from '../text/markdown-blocks.js';
import { oneLine } from '../text/text.js';
import type { Flow } from '../ui/flow.js';
import { flowsInPassages, type Passage, startsWithVerb } from './flow-yaml.js';

const MOST_FLOWS = 20;
const LONGEST_TITLE = 80;
/** What follows a colon is a flow's name, as in "Flow: buy a book". */
const FLOWS =
  /^(?:(?:(?:user|ui|browser|test|e2e|acceptance)[ -])?flows?(?: (?:to|for) [^:]+)?|(?:用户|操作|界面|测试|验收|UI ?)*流程)(?: \d+)?(?: ?[(（].*[)）])?(?:[:：] ?(.+))?$/i;
const FENCE = /^[^\n`~]*(?:`{3,}|~{3,}) *([^\s`]*)/;
const DATA = /^(?:ya?ml|json[c5]?|te?xt|)$/i;
const BULLET = /^([ \t]*)(?:[-*+•–][ \t]+|\d+[.)][ \t]+|\d+、|-(?=[a-z{]))/;

/** A heading or a line without its markup, if it is short enough to be a name. */
function titleOf(line: string): string | null {
  if (line.length > LONGEST_TITLE) return null;
  const title = oneLine(line.replace(/[*`]/g, '')).replace(/^[^\p{L}\d]+|[ :：_]+$/gu, '');
  return /[.。]$/.test(title) ? null : title || null;
}

/** The section that a title opens, if it is one of flows. */
function sectionOf(title: string | null, depth: number) {
  const found = FLOWS.exec(title?.replace(/^[\d. ]+/, '') ?? '');
  return title && found ? { title, depth, name: found[1] ?? title } : null;
}

/** Any Markdown bullet, and backticks around a step or its text, as YAML has them. */
function asYaml(line: string): string {
  return line
    .replace(BULLET, '$1- ')
    .replace(/^([ \t]*- )`([^`]+)`$/, '$1$2')
    .replace(/^([ \t]*- )\*\*([^*]+)\*\*/, '$1$2')
    .replace(/(?<=: )`([^`]+)`/g, (_, text) => JSON.stringify(text));
}

/** A quotation is someone else's words, so it stays whole and is not read. */
const leavesOf = (block: Block): Block[] =>
  block.type === 'list' || block.type === 'item' ? block.children.flatMap(leavesOf) : [block];

/** Markdown cuts an unfenced list of flows into odd blocks, so that is gathered line by line. */
function passagesIn(markdown: string): Passage[] {
  const passages: Passage[] = [];
  let section: ReturnType<typeof sectionOf> = null;
  /** The name for the next passage, and the passage that is being gathered. */
  let name: string | null = null;
  let open: Passage | null = null;
  const begin = (yaml: string): Passage => {
    const place = section ? `the section "${section.title}"` : 'a code block';
    const passage = { yaml, place, name: section && (name ?? section.name) };
    passages.push(passage);
    return passage;
  };
  const takeLine = (line: string) => {
    const isBox = /^[ \t]*- \[[ xX]?\]/.test(line);
    if (section && !isBox && (/^(?:[ \t]|- )/.test(line) || (startsWithVerb(line) && /^[a-z]/.test(line)))) {
      open ??= begin('');
      open.yaml += `${line}\n`;
      return;
    }
    const title = isBox || BULLET.test(line) ? null : titleOf(line);
    const opened = sectionOf(title, Number.POSITIVE_INFINITY);
    section ??= opened;
    // A sentence between a subheading and its steps does not take the name away.
    if (opened) name = opened.name;
    else if (open || !name || /[:：*]$/.test(line)) name = title;
    open = null;
  };
  for (const block of blocksOf(markdown).flatMap(leavesOf)) {
    const typed = markdown.slice(block.start, block.end).replace(/[\u00a0\u202f\u3000]/g, ' ');
    const language = block.type === 'code' ? FENCE.exec(typed)?.[1] : undefined;
    if (block.type === 'paragraph' || (block.type === 'code' && language === undefined)) {
      for (const line of typed.split('\n')) if (line.trim()) takeLine(asYaml(line.trimEnd()));
      continue;
    }
    // Among unfenced steps, an indented heading is a comment of YAML.
    if (block.type === 'heading' && open && typed.startsWith(' ')) continue;
    if (language !== undefined && DATA.test(language)) begin(block.text);
    open = null;
    name = null;
    if (block.type !== 'heading') continue;
    if (section && block.depth > section.depth) name = sectionOf(titleOf(block.text), 0)?.name ?? titleOf(block.text);
    else section = sectionOf(titleOf(block.text), block.depth);
  }
  return passages;
}

/** The flows of an issue's parts as one list. A flow that is only repeated counts once. */
export function joinFlows(all: Flow[]): { flows?: Flow[] } {
  const byName = new Map<string, Flow>();
  for (const flow of all) {
    const { name } = flow;
    const known = byName.get(name) ?? flow;
    const problem = `Two flows of the issue have this name. Remove one, or put a name of its own above each, as in "buy a book:".`;
    if (known.problem) byName.set(name, known);
    else if (flow.problem || JSON.stringify(known) === JSON.stringify(flow)) byName.set(name, flow);
    else byName.set(name, { name, steps: [], problem });
  }
  const flows = [...byName.values()];
  const extra = flows[MOST_FLOWS];
  const problem = `The issue has more than ${MOST_FLOWS} flows. Remove some, or split the issue.`;
  if (extra) flows.splice(MOST_FLOWS, flows.length, { name: extra.name, steps: [], problem });
  return flows.length > 0 ? { flows } : {};
}

/** `markdown` is the text after the front matter, without result blocks. */
export function flowsIn(front: FrontMatter, markdown: string): { flows?: Flow[] } {
  const declared = front.entries(/^(?:flows|ui)$/).map((yaml) => ({ yaml, place: 'the front matter', name: null }));
  const written = /flow|流程/i.test(markdown) ? passagesIn(markdown) : [];
  return joinFlows(flowsInPassages([...declared, ...written]));
}
