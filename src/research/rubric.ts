import { join } from 'node:path';
import type { Check, Rubric } from '../domain/experiment/research.js';
import { blocksOf } from '../domain/text/markdown-blocks.js';
import { type Problem, UserError } from '../domain/text/problems.js';
import { readTextFile } from '../system/text-file.js';
import { isBareCommand, isProse, script } from './commands.js';
import { misspelt, named, vocabularyOf } from './keys.js';
import { codeSpans, type Line, labelled, linesOf, unwrapped, withAside } from './lines.js';
import { isHeldOutHeading, withoutMark } from './rubric-marks.js';

type Part = 'cases' | 'checks' | 'vetoes' | 'questions' | 'combine';

const PARTS = vocabularyOf<Part>([
  ['cases', 'Cases|Test cases|Fixed cases|Inputs|用例|测试用例|案例|场景'],
  ['checks', 'Checks|Yes/no checks|Checklist|检查|检查项|检查清单'],
  ['vetoes', 'Vetoes|Veto|Vetos|否决|否决项|一票否决'],
  ['questions', 'Reader questions|Reader|Questions|读者问题|读者评分|读者提问'],
  ['combine', 'Combine|Combine cases|合并|合并方式|汇总|汇总方式'],
]);
const COMBINE = vocabularyOf<Rubric['combine']>([
  ['mean', 'mean|average|平均|平均值|均值'],
  ['min', 'min|minimum|最小|最小值|最低|最低分'],
]);
/** Every case is paid for on each measurement, and the whole rubric enters the run's history. */
const MOST = { bytes: 64 * 1024, cases: 20, checks: 40, questions: 20 };

/** A list item with all that is nested in it, or a case under its own heading. */
interface Item {
  part: Part;
  head: Line;
  rest: Line[];
  /** It stands in a section of held-out cases. */
  isHeldOut?: boolean;
  /** The line after its last. */
  end?: number;
}

function itemsOf(lines: Line[], path: string, problems: Problem[], notices: string[]): Item[] {
  const items: Item[] = [];
  let section: { part: Part; depth: number; isHeldOut: boolean } | null = null;
  let item: Item | null = null;
  for (const line of lines) {
    const isHeading = line.kind === 'heading';
    const inCase: boolean = item?.head.kind === 'heading' && (!isHeading || line.depth > item.head.depth);
    const isCase: boolean = isHeading && section?.part === 'cases' && line.depth > section.depth;
    const field: ReturnType<typeof labelled> = line.kind === 'code' || inCase || isCase ? null : labelled(line.text);
    const label: string = field?.label ?? (isHeading && !inCase && !isCase ? line.text : '');
    const isHeldOut: boolean = isHeldOutHeading(label, (rest) => named(rest, PARTS) === 'cases');
    const part: Part | undefined = isHeldOut ? 'cases' : label ? named(label, PARTS) : undefined;
    const isNested = !isHeading && item && (line.depth > item.head.depth || (line.kind !== 'text' && line.depth > 0));
    if (item && (inCase || (isNested && part !== 'combine'))) {
      item.rest.push(line);
      continue;
    }
    if (item) item.end = line.number;
    item = null;
    const meant = label && !part && !(isHeading && line.depth === 1) ? misspelt(label, PARTS) : undefined;
    if (meant && (isHeading || !section)) {
      problems.push({ cause: `${path}:${line.number}: unknown heading "${label}".`, fix: `Did you mean "${meant}"?` });
    }
    if (part === 'combine' && field?.value) items.push({ part, head: { ...line, text: field.value }, rest: [] });
    else if (part && (isHeading || !field?.value)) section = { part, depth: isHeading ? line.depth : 2, isHeldOut };
    else if (isHeading && !isCase) {
      if (section && line.depth <= section.depth) section = null;
    } else if (section && (isCase || line.depth > 0 || (section.part === 'combine' && !/\s\S+\s/.test(line.text)))) {
      item = { part: section.part, head: line, rest: [], isHeldOut: section.isHeldOut };
      items.push(item);
    } else if (section && (line.kind === 'code' || /^\||[?？]$/.test(line.text))) {
      const fix = 'Write each case, check or question as a list item.';
      problems.push({ cause: `${path}:${line.number}: this is not in a list, so it would not be scored.`, fix });
    } else if (line.depth > 0 && line.kind === 'text') {
      notices.push(`${path}:${line.number}: this item is under no heading that a rubric has, and is not scored.`);
    }
  }
  return items;
}

function textOf({ head, rest }: Item, separator = ' '): string {
  return [head, ...rest].map(({ text }) => text).join(separator);
}

function caseOf(item: Item, index: number, source: string[]): Rubric['cases'][number] {
  const { text, isMarked } = withoutMark(item.head.kind === 'heading' ? item.head.text : textOf(item, '\n'));
  const mark = isMarked || item.isHeldOut ? ({ heldOut: true } as const) : {};
  if (item.head.kind !== 'heading') return { name: `case ${index + 1}`, input: text, ...mark };
  const start = item.head.number + (/^\s*#/.test(source[item.head.number - 1] ?? '') ? 0 : 1);
  const body = source.slice(start, item.end && item.end - 1).join('\n');
  const [only, ...more] = blocksOf(body);
  const input = only?.type === 'code' && more.length === 0 ? only.text : body.trim();
  return { name: text || `case ${index + 1}`, input, ...mark };
}

/** A question that merely quotes a command must not run it, so the command stands alone or after the question. */
function checkOf(item: Item): Pick<Check, 'text' | 'command'> {
  const lines = [item.head, ...item.rest];
  const block = lines.find(({ kind }) => kind === 'code');
  const said = lines.filter((line) => line !== block).map((line) => line.text);
  const text = said.join(' ');
  const isLeadIn = (before: string) =>
    /(?:^|[?？]|(?:^|[.。?？—–]\s*)[*_]*(?:command|命令)[*_]*[:：][*_]*)\s*$/i.test(before);
  if (block) {
    if (isLeadIn(text)) return { text: text || block.text, command: script(block.text) };
    return { text: textOf(item, '\n'), command: null };
  }
  const { around, spans } = codeSpans(text);
  const isOwnLine = /^[*_]*(?:command|命令)[*_]*[:：]/i.test(said.at(-1) ?? '');
  const command = spans.at(-1);
  const before = text
    .slice(0, text.lastIndexOf(command ?? '', text.replace(/(?<!`)`+$/, '').length))
    .replace(/(?<!`)`+\s*$/, '');
  if (!command || around.at(-1) !== '' || !(isOwnLine || isLeadIn(before)) || isProse(command))
    return { text, command: null };
  return { text: before.replace(/[\s—–]*[*_]*(?:command|命令)[*_:：\s]*$/i, '').trim() || command, command };
}

/** `path` is from `top`. Throws `UserError` with every problem in the file. */
export function readRubric(top: string, path: string): { rubric: Rubric; notices: string[] } {
  const { text } = readTextFile(join(top, path), { maxBytes: MOST.bytes });
  const problems: Problem[] = [];
  const notices: string[] = [];
  const items = itemsOf(linesOf(text), path, problems, notices);
  const of = (...parts: Part[]) => parts.flatMap((part) => items.filter((item) => item.part === part));
  const refuse = ({ head }: Item, cause: string, fix: string) =>
    problems.push({ cause: `${path}:${head.number}: ${cause}`, fix });

  const names = new Set<string>();
  const cases = of('cases').map((item, index) => {
    const found = caseOf(item, index, text.split('\n'));
    if (!found.input) refuse(item, `the case "${found.name}" is empty.`, 'Put its input under the heading.');
    if (names.has(found.name)) refuse(item, `two cases are named "${found.name}".`, 'Rename one.');
    names.add(found.name);
    return found;
  });
  const checks = of('checks', 'vetoes').map((item, index): Check => {
    const check = checkOf(item);
    const [, quoted = ''] = /[:：.。—–-]\s*`([^`]+)`$/.exec(check.text) ?? [];
    if (!check.command && isBareCommand(quoted)) {
      notices.push(`${path}:${item.head.number}: the judge answers this. To run the command, put it after a "?".`);
    }
    return { id: index + 1, ...check, veto: item.part === 'vetoes' };
  });
  const readerQuestions = of('questions').map((item) => textOf(item));
  let combine: Rubric['combine'] | undefined;
  for (const item of of('combine')) {
    const way = named(unwrapped(withAside(item.head.text).value), COMBINE);
    if (!way) refuse(item, `Combine cannot be "${item.head.text}".`, 'Use mean or min.');
    else if (combine && way !== combine) refuse(item, `Combine is both ${combine} and ${way}.`, 'Keep one of them.');
    combine ??= way;
  }

  if (cases.length === 0) problems.push({ cause: `${path} has no case.`, fix: 'List the inputs under "## Cases".' });
  else if (cases.every(({ heldOut }) => heldOut))
    problems.push({ cause: `${path} holds out every case.`, fix: 'Leave one open, for the agents to learn from.' });
  if (of('checks', 'questions').length === 0) {
    const fix = 'List yes/no questions under "## Checks", or others under "## Reader questions".';
    problems.push({ cause: `${path} has nothing to score by.`, fix });
  }
  const counts = { cases: cases.length, checks: checks.length, questions: readerQuestions.length };
  for (const name of ['cases', 'checks', 'questions'] as const) {
    if (counts[name] <= MOST[name]) continue;
    problems.push({ cause: `${path} has ${counts[name]} ${name}.`, fix: `Keep at most ${MOST[name]}.` });
  }
  if (problems.length > 0) throw new UserError(...problems);

  if (cases.length === 1)
    notices.push(`${path} has one case, so none is held out, and a change that fits only that case may be kept.`);
  const scored = of('checks').length;
  if (scored > 10) notices.push(`${path} has ${scored} checks. More than ten blur the goal.`);
  if (counts.questions > 6)
    notices.push(`${path} has ${counts.questions} reader questions. More than six blur the goal.`);
  return { rubric: { path, cases, checks, readerQuestions, combine: combine ?? 'mean' }, notices };
}
