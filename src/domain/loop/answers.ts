import * as z from 'zod';
import { ANSWERS, checkAnswers, isAsked } from '../evidence/doubt.js';
import type { GateReport } from '../evidence/gate.js';
import { LONGEST_PROBE, MOST_PROBES, type Probe } from '../evidence/probe.js';
import { DIMENSIONS, type Review, SEVERITIES, withoutProof } from '../evidence/review.js';
import { hasScreenshots } from '../evidence/ui.js';
import type { Criterion } from '../issue/issue.js';
import type { Parsed } from '../run/call.js';
import { lastJsonObject } from '../text/last-json.js';
import { clip, oneLine } from '../text/text.js';
import { MOST_FLOW_PROBES } from '../ui/flow-list.js';
import { FLOWS_SCHEMA, flowsInAnswer } from '../ui/read-flows.js';
import type { Subtask } from './plan.js';

/** How a role answers: the schema for CLIs that take one, and the reader that decides. */
export interface AnswerFormat<T> {
  schema: Record<string, unknown> | null;
  read(text: string): Parsed<T>;
}

const MOST_FINDINGS_PER_DIMENSION = 8;
const MOST_SUBTASKS = 12;

export function jsonAnswer<S extends z.ZodType, T>(
  schema: S,
  check: (answer: z.output<S>) => Parsed<T>,
): AnswerFormat<T> {
  // Providers' strict modes refuse these two keywords.
  const { $schema: _, ...jsonSchema } = z.toJSONSchema(schema, { override: (node) => delete node.jsonSchema.default });
  return {
    schema: jsonSchema,
    read(text) {
      const json = lastJsonObject(text);
      if (!json) return { kind: 'invalid', why: 'it holds no JSON object' };
      const parsed = schema.safeParse(json);
      if (parsed.success) return check(parsed.data);
      const problems = parsed.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
      return { kind: 'invalid', why: oneLine(problems.join('; '), 400) };
    },
  };
}

const lowerCase = (value: unknown) => (typeof value === 'string' ? value.trim().toLowerCase() : value);
const firstNumber = (value: unknown) => (typeof value === 'string' ? Number.parseInt(value, 10) || null : value);

const orEmpty = z.preprocess((value) => value ?? '', z.string()).default('');
const listOf = <Item extends z.ZodType>(item: Item) => z.preprocess((value) => value ?? [], z.array(item)).default([]);
const knownAnswer = (value: unknown) => ANSWERS.find((answer) => answer === lowerCase(value)) ?? null;

const criterionSchema = z.object({
  id: z.preprocess(firstNumber, z.number()),
  met: z.boolean(),
  evidence: z.string().default(''),
});

const reviewSchema = z.object({
  criteria: z.array(criterionSchema).default([]),
  findings: z.array(
    z.object({
      dimension: z.preprocess(lowerCase, z.enum(DIMENSIONS)),
      severity: z.preprocess(lowerCase, z.enum(SEVERITIES)),
      file: z.string().nullable().default(null),
      line: z.preprocess(firstNumber, z.number().nullable()).default(null),
      problem: z.string(),
      fix: z.string().default(''),
    }),
  ),
  testsExempt: z.preprocess((value) => value || null, z.string().nullable()).default(null),
  doubts: listOf(
    z.object({
      id: z.preprocess(firstNumber, z.number().nullable()).default(null),
      answer: z.preprocess(knownAnswer, z.enum(ANSWERS).nullable()).default(null),
      quote: orEmpty,
      reason: orEmpty,
    }),
  ),
  probes: listOf(z.object({ file: z.string(), content: z.string() })),
});

const yesOrNo = (value: unknown) => [true, false].find((each) => String(each) === lowerCase(String(value))) ?? null;
const joined = (value: unknown) =>
  [value]
    .flat()
    .filter((each) => typeof each === 'string')
    .join(', ');

/** For a change that a browser has seen. */
const uiReviewSchema = reviewSchema.extend({
  criteria: z
    .array(
      criterionSchema.extend({
        screen: z.preprocess(yesOrNo, z.boolean().nullable()).default(null),
        seen: z.preprocess(joined, z.string()).default(''),
      }),
    )
    .default([]),
  flows: z.unknown().optional().meta(FLOWS_SCHEMA),
});

type Given = z.output<typeof criterionSchema> & { screen?: boolean | null; seen?: string };

/** The reviewer cannot say of a visual criterion that it is not about the screen. */
function sightOf(given: Given | undefined, isVisual: boolean) {
  const isOnScreen = isVisual || given?.screen;
  return {
    ...(typeof isOnScreen === 'boolean' && { isOnScreen }),
    ...(given?.seen && { seen: oneLine(given.seen, 300) }),
  };
}

function probeOf({ file, content }: Pick<Probe, 'file' | 'content'>): Probe {
  // One character too many is kept, so that it is refused for its length and not run in part.
  return {
    file: clip(file.trim().replace(/^\.\//, ''), 300),
    content: content.slice(0, LONGEST_PROBE + 1),
    result: 'not run',
    detail: '',
  };
}

/** `quotable` are the texts that an answer to a doubt may quote. */
export function reviewAnswer(
  own: Criterion[],
  gate: GateReport,
  quotable: string[],
  visual: Criterion[] = [],
): AnswerFormat<Review> {
  const asked = [...own, ...visual];
  return jsonAnswer(hasScreenshots(gate) ? uiReviewSchema : reviewSchema, (answer) => {
    const flows = flowsInAnswer(answer).filter(({ steps, problem }) => steps.length > 0 || problem);
    const answersTo = (id: number): Given[] => answer.criteria.filter((criterion) => criterion.id === id);
    const missing = asked.filter(({ id }) => answersTo(id).length === 0).map(({ id }) => id);
    if (missing.length > 0) return { kind: 'invalid', why: `it does not answer criteria ${missing.join(', ')}` };
    const criteria = asked.map(({ id, text }) => {
      const deciding = answersTo(id).find(({ met }) => !met) ?? answersTo(id)[0];
      const said = { met: deciding?.met === true, evidence: clip(deciding?.evidence ?? '', 400) };
      return {
        id,
        text: clip(text, 300),
        ...said,
        ...sightOf(
          deciding,
          visual.some((each) => each.id === id),
        ),
      };
    });
    const worstFirst = SEVERITIES.flatMap((severity) => answer.findings.filter((f) => f.severity === severity));
    const kept = DIMENSIONS.flatMap((dimension) =>
      worstFirst.filter((finding) => finding.dimension === dimension).slice(0, MOST_FINDINGS_PER_DIMENSION),
    );
    const findings = worstFirst
      .filter((finding) => kept.includes(finding))
      .map((f) => ({ ...f, file: f.file && clip(f.file, 200), problem: clip(f.problem, 800), fix: clip(f.fix, 600) }));
    const review = {
      criteria,
      findings,
      testsExempt: oneLine(answer.testsExempt ?? '', 300) || null,
      doubts: checkAnswers(gate.doubts.filter(isAsked), answer.doubts, quotable),
      probes: answer.probes.slice(0, MOST_PROBES).map(probeOf),
      ...(flows.length > 0 && { flows: flows.slice(0, MOST_FLOW_PROBES) }),
    };
    return { kind: 'valid', value: gate.proof.isMissing ? withoutProof(review) : review };
  });
}

const planSchema = z.object({
  subtasks: z.array(
    z.object({
      title: z.string(),
      description: z.string().default(''),
      ui: z.preprocess((value) => value === true || value === 'true', z.boolean()).default(false),
    }),
  ),
});

export const planAnswer: AnswerFormat<Subtask[]> = jsonAnswer(planSchema, ({ subtasks }) => {
  if (subtasks.length === 0 || subtasks.length > MOST_SUBTASKS || subtasks.some(({ title }) => !title.trim())) {
    return { kind: 'invalid', why: `a plan needs 1 to ${MOST_SUBTASKS} subtasks, each with a title` };
  }
  const value = subtasks.map((task) => ({
    title: oneLine(task.title, 120),
    description: clip(task.description, 2000),
    ui: task.ui,
  }));
  return { kind: 'valid', value };
});
