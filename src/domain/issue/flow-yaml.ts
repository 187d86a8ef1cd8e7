// Passages of an issue, read as flows if that is what they hold.
import { isPair, isScalar, Lexer, parseDocument, visit } from 'yaml';
import { messageOf } from '../text/problems.js';
import { oneLine } from '../text/text.js';
import type { Flow } from '../ui/flow.js';
import { isMapping, readFlows, VERBS } from '../ui/read-flows.js';

export interface Passage {
  yaml: string;
  /** Where it is, as in `the front matter`. */
  place: string;
  /** For a bare list of steps. Null outside a section of flows, where only the key `flows` counts. */
  name: string | null;
}

/** For all passages together. YAML is slow to parse, and its time can grow faster than its length. */
const LONGEST_YAML = 50_000;
const MOST_ALIASES = 50;
const NAME_IT = 'That name is used twice. Give each flow a name of its own, and each step a "- ".';
const QUOTE_IT = 'Put quotes around a text that holds ": ", " #" or a comma, or starts with a sign such as # or [.';

/** Other tools' lists are full of `type`, so that step is known by its `into`. */
const MARKS = [...VERBS.filter((verb) => verb !== 'type'), 'into'];
const KEY = String.raw`["']?\b(?:${MARKS.join('|')})["']? ?[:：]`;
const IN_LIST = new RegExp(
  String.raw`^[ \t]*-[ \t]*${KEY}|[-[,]\s{0,40}\{(?:[^{}]{0,200}?,)?\s{0,40}${KEY}|^ +into:`,
  'm',
);
const ON_A_LINE = new RegExp(String.raw`^[ \t-]*${KEY}`, 'm');
const HAS_KEY = /^["']?(?:ui|flows)["']?:/m;
const STEP = String.raw`^([ \t]*-) *(${VERBS.join('|')}) ?`;
const ANY_STEP = new RegExp(`${STEP}[:：]`, 'i');
const LOOSE_STEP = new RegExp(`${STEP}(?:：|:(?![ \\t]))`);

export const startsWithVerb = (line: string) => ANY_STEP.test(`- ${line}`);

const isStep = (value: unknown) => isMapping(value) && MARKS.some((key) => Object.hasOwn(value, key));

function holdsStep(value: unknown): boolean {
  if (Array.isArray(value) && value.some(isStep)) return true;
  return (Array.isArray(value) || isMapping(value)) && Object.values(value).some(holdsStep);
}

/** Mends what has only one meaning: `- click:Save`, a Chinese colon, and `- type: Tea, into: Item` with no braces. */
function tidied(yaml: string): string {
  const lines = yaml.split('\n').filter((line) => line.trim());
  const indent = lines.reduce((least, line) => Math.min(least, line.search(/[^ ]/)), yaml.length);
  // "- Check: the totals" may be prose, so capitals count only where every item is a step.
  const isAllSteps = lines.every((line) => !/^\s*-/.test(line) || ANY_STEP.test(line));
  const verbOf = (typed: string) => VERBS.find((verb) => verb.toLowerCase() === typed.toLowerCase());
  return lines
    .map((line) => line.slice(indent).trimEnd().replace(/：$/, ':'))
    .map((line) => (isAllSteps ? line.replace(ANY_STEP, (_, dash, verb) => `${dash} ${verbOf(verb)}: `) : line))
    .map((line) => line.replace(LOOSE_STEP, '$1 $2: ').replace(/^([ \t]*-) ?(\w+): +/, '$1 $2: '))
    .map((line) =>
      ANY_STEP.test(line) && /, (?:into|from|in): /.test(line) ? line.replace(/- (.*)/, '- { $1 }') : line,
    )
    .join('\n');
}

/** Where YAML would drop the end of `click: #save` or `expect: Order #12` as a comment. */
function eatenTextIn(yaml: string): number | null {
  let offset = 0;
  for (const token of new Lexer().lex(yaml)) {
    if (/^#\S/.test(token) && /\S/.test(yaml.slice(yaml.lastIndexOf('\n', offset) + 1, offset))) return offset;
    // The lexer's own markers are not in the text.
    if (yaml.startsWith(token, offset)) offset += token.length;
  }
  return null;
}

/** `value` is undefined where there is no YAML to speak of. */
function parsed(yaml: string): { value?: unknown; slip: string | null } {
  const at = (offset: number, fix: string) => {
    const [line = ''] = yaml.slice(yaml.lastIndexOf('\n', offset - 1) + 1).split('\n', 1);
    return `See the line "${oneLine(line, 100)}". ${fix}`;
  };
  const eaten = eatenTextIn(yaml);
  let slip = eaten === null ? null : at(eaten, 'YAML takes # for the start of a comment. Put the text in quotes.');
  const tab = yaml.search(/(?<=^ *)\t/m);
  const document = parseDocument(yaml, { logLevel: 'silent', prettyErrors: false, uniqueKeys: false });
  const [error] = document.errors;
  if (error) {
    const fix = `It is not valid YAML. Line the steps up, each after a "- ". ${QUOTE_IT}`;
    return { slip: tab >= 0 ? at(tab + 1, 'Indent with spaces, not tabs.') : (slip ?? at(error.pos[0], fix)) };
  }
  try {
    visit(document, {
      Map(_, { items, flow }) {
        const names = new Set<unknown>();
        for (const { key, value } of items) {
          if (!isScalar(key)) continue;
          const end = key.range?.[1] ?? 0;
          if (names.has(key.source)) slip ??= at(end, NAME_IT);
          names.add(key.source);
          // In `{ type: Hello, world, into: Note }`, "world" is a key.
          if (flow && value === null) slip ??= at(end, QUOTE_IT);
        }
      },
      Scalar(_, node, path) {
        const pair = path.at(-1);
        const isSwitch = isPair(pair) && String(pair.key) === 'signedOut';
        // `type: 007` and `expect: 1.50` are texts.
        if (node.value !== null && !isSwitch) node.value = node.source;
      },
    });
    // The round trip refuses an alias that holds itself.
    return { value: JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: MOST_ALIASES }))), slip };
  } catch (thrown) {
    const fix = 'Write the steps out, with no YAML aliases, and put quotes around a text that starts with *.';
    return { slip: `${oneLine(messageOf(thrown), 100)}. ${fix}` };
  }
}

function underKey(value: unknown): unknown {
  if (!isMapping(value)) return undefined;
  return value.flows ?? (isMapping(value.ui) ? value.ui.flows : undefined);
}

/** Steps by name, a list of those or of `{ name, steps }`, or the steps of one flow. */
function flowsOf(given: unknown, name: string): Flow[] {
  if (isMapping(given) && 'steps' in given && 'name' in given) return readFlows([given]);
  if (!Array.isArray(given)) return readFlows(given);
  return given.every(holdsStep) ? given.flatMap((item) => flowsOf(item, name)) : readFlows([{ name, steps: given }]);
}

const refusal = ({ name, place }: Passage, problem: string): Flow => ({
  name: name ?? 'flows',
  steps: [],
  problem: `In ${place}: ${problem}`,
});

/** By its look alone, since it may be no valid YAML. */
function mayHoldFlows({ yaml, name }: Passage): boolean {
  if (name === null) return IN_LIST.test(yaml) && (HAS_KEY.test(yaml) || yaml.startsWith('{'));
  return IN_LIST.test(yaml) || (ON_A_LINE.test(yaml) && startsWithVerb(yaml.slice(0, 20)));
}

/** None where no step has one of our verbs: the passage is then about something else. */
function flowsInPassage(passage: Passage): Flow[] {
  const { yaml, name } = passage;
  if (!IN_LIST.test(yaml)) return [refusal(passage, 'The steps are no list. Put "- " before each.')];
  const { value, slip } = parsed(yaml);
  const given = underKey(value) ?? (name === null ? null : value);
  if (value !== undefined && !holdsStep(given)) return [];
  if (slip) return [refusal(passage, slip)];
  return flowsOf(given, name ?? 'flow').map((flow) => {
    const problem = flow.problem ?? (flow.steps.length === 0 && 'It has no steps. Add some, or remove its name.');
    return problem ? refusal({ ...passage, name: flow.name }, problem) : flow;
  });
}

export function flowsInPassages(passages: Passage[]): Flow[] {
  const likely = passages
    .filter(({ yaml, name }) => name !== null || /\bflows["']?:/.test(yaml))
    .map((passage) => ({ ...passage, yaml: tidied(passage.yaml) }))
    .filter(mayHoldFlows);
  let length = 0;
  for (const passage of likely) {
    length += passage.yaml.length;
    if (length > LONGEST_YAML)
      return [
        refusal(passage, `The flows have over ${LONGEST_YAML} characters in all. Shorten them, or split the issue.`),
      ];
  }
  return likely.flatMap(flowsInPassage);
}
