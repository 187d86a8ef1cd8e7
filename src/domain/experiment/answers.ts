import * as z from 'zod';
import { type AnswerFormat, jsonAnswer } from '../loop/answers.js';
import { withoutUsage } from '../run/agent-reply.js';
import { lastJsonObject } from '../text/last-json.js';
import { clip, oneLine } from '../text/text.js';
import type { Rubric } from './research.js';
import type { JudgedCase } from './rubric-score.js';
import type { Audit } from './trial.js';

const LONGEST_OUTPUT = 100_000;

/** A missing hypothesis is no reason to throw a change away. */
export const hypothesisAnswer: AnswerFormat<string> = {
  schema: null,
  read(text) {
    const stated = lastJsonObject(text)?.hypothesis;
    const firstLine = text.split('\n').find((line) => line.trim() && !line.startsWith('{'));
    return {
      kind: 'valid',
      value: oneLine((typeof stated === 'string' && stated.trim()) || firstLine || 'none stated', 200),
    };
  },
};

const truth = (value: unknown) => (typeof value === 'string' ? z.stringbool().catch(false).parse(value.trim()) : value);

const wellFormedAudit: AnswerFormat<Audit> = jsonAnswer(
  z.object({ reason: z.string().catch(''), genuine: z.preprocess(truth, z.boolean()) }),
  ({ genuine, reason }) => ({ kind: 'valid', value: { genuine, reason: oneLine(reason, 500) } }),
);

/** A refusal counts however badly it is written, since a cheat would otherwise be kept as unaudited. */
export function refusalIn(text: string): Audit | null {
  const at = text.search(/\bgenuine\W{0,4}[:=]\W{0,6}(?:false|no|0)\b/i);
  if (at < 0) return null;
  const around = text.slice(Math.max(0, text.lastIndexOf('\n', at), at - 500), at + 500);
  return { genuine: false, reason: oneLine(/"reason"\s*:\s*"(.*?)"\s*[,}]/s.exec(around)?.[1] ?? around, 500) };
}

export const auditAnswer: AnswerFormat<Audit> = {
  schema: wellFormedAudit.schema,
  read(text) {
    const answer = wellFormedAudit.read(withoutUsage(text));
    const refusal = answer.kind === 'invalid' && refusalIn(text);
    return refusal ? { kind: 'valid', value: refusal } : answer;
  },
};

export const outputAnswer: AnswerFormat<string> = {
  schema: null,
  read: (text) => ({ kind: 'valid', value: clip(withoutUsage(text).trim(), LONGEST_OUTPUT) }),
};

const judgeSchema = z.object({
  checks: z.array(z.object({ id: z.number(), answer: z.boolean(), evidence: z.string().default('') })).default([]),
  reader: z
    .array(z.object({ id: z.number(), reason: z.string().default(''), score: z.number().min(1).max(10) }))
    .default([]),
});

export function judgeAnswer(rubric: Rubric): AnswerFormat<JudgedCase> {
  const asked = rubric.checks.filter(({ command }) => command === null);
  return jsonAnswer(judgeSchema, (given) => {
    const checks = asked.flatMap(({ id, veto }) => {
      const found = given.checks.find((check) => check.id === id);
      return found ? [{ id, passed: found.answer !== veto, evidence: oneLine(found.evidence, 300) }] : [];
    });
    const reader = rubric.readerQuestions.flatMap((_, index) => given.reader.find(({ id }) => id === index + 1) ?? []);
    const readerScores = reader.map(({ score }) => score);
    const readerReasons = reader.map(({ reason }) => oneLine(reason, 300));
    const isWhole = checks.length === asked.length && readerScores.length === rubric.readerQuestions.length;
    return isWhole
      ? { kind: 'valid', value: { checks, readerScores, readerReasons } }
      : { kind: 'invalid', why: 'it leaves a check or a reader question out' };
  });
}
