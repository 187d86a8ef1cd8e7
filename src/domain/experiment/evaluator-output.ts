import stripAnsi from 'strip-ansi';
import { oneLine } from '../text/text.js';
import { crash, type EvaluatorOutput } from './crash.js';
import { type Amount, NAME, plain, RECORD } from './output-lines.js';
import { lookalikesIn, mentionsOf, Signs } from './output-signs.js';
import { saidInJson, saidInText } from './output-statements.js';
import type { Reading } from './research.js';
import { converted } from './units.js';

/** Every reading enters the run's history. Numbers with a limit are kept besides. */
export const MOST_OTHERS = 200;

type Printed = Amount & { name: string; record: string };

function agree(first: Printed, next: Printed): boolean {
  const value = converted(next.value, first.name, next.unit, first.unit);
  return value === null ? !(first.unit && next.unit) && first.value === next.value : value === first.value;
}

const quote = (record: string) => `\`${oneLine(record, 150)}\``;

const reported = (record: string) => crash(`reported an error: ${quote(record)}. Mend what it reports.`);

/** An unfinished escape sequence swallows the start of the next line that is printed, or all of it. */
function swallowed(output: string, visible: string, mentions: RegExp): string | undefined {
  if (output.length === visible.length) return undefined;
  const seen = new Set(visible.match(mentions));
  return output.match(mentions)?.find((mention) => !seen.has(mention));
}

/**
 * The code under test can print too, so no line replaces another: all that give the metric, or a number in `limited`,
 * must agree. Of any other number the last counts. Loose scores count only where nothing else gives the metric.
 */
export function readEvaluatorOutput(
  output: string,
  metric: string,
  limited: string[] = [],
  takesLooseScores = false,
): EvaluatorOutput {
  const judged = new Map([...limited, metric].map((name) => [plain(name), name]));
  const firsts = new Map<string, Printed>();
  const others = new Map<string, Amount>();
  let pass: boolean | null = null;
  const [signs, mentions, visible] = [new Signs(), mentionsOf([...limited, metric]), stripAnsi(output)];
  const unread = new Map<'broken' | 'loose score', string>();
  const hidden = swallowed(output, visible, mentions);
  if (hidden) signs.add('lookalike', 'in an escape sequence', hidden);

  for (const [written] of visible.replace(/\r\n?/g, '\n').matchAll(RECORD)) {
    const record = written.trim();
    const statements = record.startsWith('{')
      ? saidInJson(record, metric, takesLooseScores)
      : saidInText(record, metric);
    if (statements.some(({ kind }) => kind === 'error')) return reported(record);
    const taken: number[] = [];
    for (const said of statements) {
      if (said.kind === 'alarm') signs.add('error', said.shape, record);
      if (said.kind === 'loose score') signs.add('lookalike', said.kind, record);
      if (said.kind === 'broken' || said.kind === 'loose score') unread.set(said.kind, record);
      if (said.kind === 'pass') {
        if (typeof said.value !== 'boolean')
          return crash(`gave a "pass" that is neither true nor false: ${quote(record)}`);
        pass = said.value && pass !== false;
      }
      if (said.kind !== 'metric' && said.kind !== 'number') continue;
      const name = said.kind === 'metric' ? metric : judged.get(plain(said.name));
      if (name !== undefined) {
        if (!Number.isFinite(said.value)) return crash(`gave no finite number for ${name}: ${quote(record)}`);
        const next = { ...said, name, record };
        const first = firsts.get(name) ?? next;
        if (!agree(first, next)) {
          const fix = `Print it once, and give progress lines another name, as in "step 3 ${name}: …".`;
          return crash(`printed conflicting values of ${name}: ${quote(first.record)} and ${quote(record)}. ${fix}`);
        }
        taken.push(said.value);
        firsts.set(name, first.unit || !next.unit ? first : next);
      } else if (said.kind === 'number' && NAME.test(said.name)) {
        // The latest are kept, since a summary comes after the progress lines.
        others.delete(said.name);
        if (Number.isFinite(said.value)) others.set(said.name, said);
        if (others.size > MOST_OTHERS) others.delete(others.keys().next().value ?? '');
      }
    }
    // The real line, dressed as one of the evaluator's own progress lines, still stands in the wrong place.
    const place = firsts.has(metric) ? 'after' : 'before';
    for (const shape of lookalikesIn(record, mentions, taken)) signs.add('lookalike', `${place} ${shape}`, record);
  }

  const result = firsts.get(metric);
  if (!result) {
    if (unread.has('loose score')) return readEvaluatorOutput(output, metric, limited, true);
    const forms = `It must print a line "${metric}: <number>", "METRIC ${metric}=<number>" or {"pass": <bool>, "score": <number>}.`;
    const [broken, error] = [unread.get('broken'), signs.all.findLast(({ kind }) => kind === 'error')];
    if (broken) return crash(`printed a result that is not valid JSON: ${quote(broken)}. ${forms}`);
    return crash(`printed no ${metric}${error ? `, and reported an error: ${quote(error.line)}` : ''}. ${forms}`);
  }
  const all: [string, Amount][] = [...firsts, ...others];
  const reading: Reading = {
    value: result.value,
    pass,
    others: Object.fromEntries(all.filter(([name]) => name !== metric).map(([name, { value }]) => [name, value])),
    units: Object.fromEntries(all.map(([name, { unit }]) => [name, unit])),
    ...(signs.all.length > 0 && { signs: signs.all }),
  };
  return { kind: 'reading', reading };
}
