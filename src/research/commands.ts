import type { Given } from './document.js';
import { labelOf } from './keys.js';
import { codeSpans, unwrapped, withAside } from './lines.js';
import type { Sheet } from './sheet.js';

const PROGRAM =
  /^(?:python[\d.]*|pytest|uvx?|poetry|pdm|tox|ruff|mypy|torchrun|conda|node|np[mx]|pnpm|yarn|bunx?|deno|tsx|tsc|vitest|jest|eslint|(?:ba|z)?sh|cargo|mvn|gradle|java|dotnet|ruby|bundle|rake|php|perl|julia|Rscript|ctest|cmake|bazel|docker|hyperfine|git|grep|cat|echo|true|false)(?:\s|$)/;
/** These programs are also verbs: "make nothing slower". */
const VERB = /^(?:go (?:test|run|build|vet)(?:\s|$)|(?:make|just)(?: [\w.-]+)?(?: (?:test|check|lint|build|bench))*$)/;
const PATH_FIRST = /^(?:[.~]{0,2}\/|[A-Z_]+=\S|cd \S+ &&|[\w.-]+\/[\w./-]+(?:$| -))/;
const OPTION_NEXT = /^[a-z][\w.-]* --?[a-z]/;
const SHELL = /\s--?[a-z]|&&|\|\s|\$[({\w]/;
const ONLY_IN_PROSE =
  /(?:^|\s)(?:must|should|shall|never|please|sure|cannot|[a-z]+n['’]t)(?=[\s,.;]|$)|[，。；：！？]|必须|不要|不得|不能|保持|通过/i;
const LIKELY_PROSE =
  /(?:^|\s)(?:the|it|is|are|be|not|no|and|or|to|of|that|with|without|still|stays?|remains?|keep|pass(?:es|ing)?|green)(?=[\s,;]|\.?$)|^[A-Z][a-z]*,? [a-z]+ |^\p{Script=Han}|[a-z][.!?]$/u;

function readsAsProse(text: string): boolean {
  const bare = text
    .replace(/(?:^|\s)#.*$/gm, '')
    .replace(/"[^"]*"|(?<![a-z])'[^']*'/g, '""')
    .trim()
    .replace(/\n.*/s, '');
  const isSentence = /^[A-Z][a-z]+ /.test(bare) && !PROGRAM.test(bare);
  return isSentence || ONLY_IN_PROSE.test(bare) || (LIKELY_PROSE.test(bare) && !SHELL.test(bare));
}

/** For text that was marked as a command, by backticks or a flag. Its arguments may be ordinary words. */
export function isProse(text: string): boolean {
  const startsAsCommand = [PROGRAM, PATH_FIRST, OPTION_NEXT].some((start) => start.test(text.replace(/^! /, '')));
  return startsAsCommand ? /^[^"'#]*(?:\s(?:must|should)\s|必须)/.test(text) : readsAsProse(text);
}

/** Text with no backticks is run only if it plainly is a command. */
export function isBareCommand(text: string): boolean {
  if (text.includes('`') || readsAsProse(text)) return false;
  return PROGRAM.test(text) || VERB.test(text) || PATH_FIRST.test(text) || OPTION_NEXT.test(text);
}

/** Without `set -e`, only the last line of a block could fail. */
export function script(block: string): string {
  const text = block.replace(/^\$ /gm, '').trim();
  return text.includes('\n') ? `set -e\n${text}` : text;
}

const LEAD_IN = /^(?:run|运行|执行)?[\s:：]*$/i;
const BETWEEN = /^\s*(?:,|,? ?and|&&|和|、)?\s*$/;
const STAYS_GREEN = /^\s*(?:(?:must|should) (?:still )?(?:pass|succeed|stay green|exit 0)|passes|必须通过)?[.。]?$/i;

/** The commands in a value, and what is said beside them. Prose has none. */
function commandsIn({ text, form }: Given): { commands: string[]; aside: string } {
  if (form !== 'text') return { commands: isProse(text) ? [] : [form === 'code' ? script(text) : text], aside: '' };
  const [first = '', ...more] = text.replace(/\s*\\\n/g, ' ').split('\n');
  const whole = [first, ...more].join(' ');
  if (!first.includes('`')) {
    const { value, aside } = withAside(first);
    const command = unwrapped(value);
    if (!isBareCommand(command) || (more.length > 0 && readsAsProse(whole) && /^[a-z]/.test(more[0] ?? ''))) {
      return { commands: [], aside: '' };
    }
    const options = more.filter((line) => /^(?:-|&&|\|)/.test(line));
    const others = more.filter((line) => !options.includes(line));
    const commands = [[command, ...options].join(' '), ...others.filter(isBareCommand)];
    return { commands, aside: [aside, ...others.filter((line) => !isBareCommand(line))].join(' ').trim() };
  }
  const { around, spans } = codeSpans(whole);
  const count = around.slice(1, -1).findIndex((between) => !BETWEEN.test(between)) + 1 || spans.length;
  const tail = around.slice(count).reduce((all, part, index) => `${all}\`${spans[count + index - 1]}\`${part}`);
  const isAside = /^\s*(?:[(（[—–]|-+\s|\.\s+\p{Lu})/u.test(tail);
  const commands = spans.slice(0, count);
  const isCommand = LEAD_IN.test(around[0] ?? '') && (isAside || STAYS_GREEN.test(tail)) && !commands.some(isProse);
  return { commands: isCommand ? commands : [], aside: isAside ? tail.trim() : '' };
}

function read(sheet: Sheet, key: Given['key']) {
  const all = sheet.all(key).map((given) => ({ given, ...commandsIn(given) }));
  for (const { aside, commands } of all)
    if (aside && commands.length > 0) sheet.advice.push(`${labelOf(key)}: ${aside}`);
  return {
    found: all.flatMap(({ given, commands }) => commands.map((value) => ({ given: { ...given, text: value }, value }))),
    prose: all.filter(({ commands }) => commands.length === 0).map(({ given }) => given),
  };
}

/** An evaluator is one command. No agent is told what is said about the holdout. */
export function readEvaluator(sheet: Sheet, key: 'evaluator' | 'holdout'): string | null {
  const told = sheet.advice.length;
  const { found, prose } = read(sheet, key);
  for (const given of prose) {
    if (given.underHeading && found.length > 0) sheet.advice.push(given.text);
    else sheet.refuse(given, 'Prose is never run. Give one command, in backticks in a file, such as `python eval.py`.');
  }
  if (key === 'holdout') sheet.advice.length = told;
  return sheet.agreed(found);
}

/** Several commands in one list must all pass. */
export function readGuard(sheet: Sheet): string | null {
  const { found, prose } = read(sheet, 'guard');
  for (const given of prose) sheet.unenforced(given, given.text, 'A command');
  const labels = found.filter(({ given }, index) => given.labelled && given.where !== found[index - 1]?.given.where);
  sheet.agreed(labels);
  const commands = [...new Set(found.map(({ value }) => value))];
  if (commands.length < 2) return commands[0] ?? null;
  return commands.map((command) => (/[;|#\n]/.test(command) ? `(\n${command}\n)` : command)).join(' && ');
}
