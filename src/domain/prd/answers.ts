import * as z from 'zod';
import { orderIssues } from '../batch/order.js';
import { type AnswerFormat, jsonAnswer } from '../loop/answers.js';
import { withoutUsage } from '../run/agent-reply.js';
import type { Parsed } from '../run/call.js';
import { clip, oneLine } from '../text/text.js';
import { type Piece, readable } from './piece.js';
import { type Requirement, requirementNamed, requirementsIn } from './requirements.js';

export const MOST_PIECES = 60;

const CONTROL = /[^\P{Cc}\n\t]/gu;
const BULLET = /^(?:[-*] )?(?:\[[ xX]?\] )?/;

/** The document, without the words or the fence that an agent put around it. */
export const prdAnswer: AnswerFormat<string> = {
  schema: null,
  read(answer) {
    const text = withoutUsage(answer.replace(CONTROL, ''));
    const start = text.search(/^# /m);
    const fence = /^(`{3,})\w*\s*$(?![\s\S])/m.exec(text.slice(0, Math.max(start, 0)))?.[1];
    const end = fence ? text.lastIndexOf(`\n${fence}`) : -1;
    const document = text.slice(Math.max(start, 0), end > start ? end : undefined).trim();
    if (start >= 0 && requirementsIn(document).length > 0) return { kind: 'valid', value: `${document}\n` };
    return { kind: 'invalid', why: 'it is not a PRD with a title and a list of numbered requirements' };
  },
};

const name = z.preprocess((value) => (typeof value === 'number' ? String(value) : value), z.string());
const splitSchema = z.object({
  issues: z.array(
    z.object({
      id: name,
      title: z.string(),
      description: z.string().default(''),
      criteria: z.array(z.string()),
      dependsOn: z.array(name).default([]),
      covers: z.array(name).default([]),
    }),
  ),
});

const distinct = (values: string[]) => [...new Set(values)];
const repeated = (values: string[]) => distinct(values.filter((value, index) => values.indexOf(value) < index));
const tidyId = (id: string) => id.trim().replace(/^#/, '');

function tidy(piece: Piece, requirements: Requirement[]): Piece {
  const line = (text: string, limit: number) => oneLine(text.replace(CONTROL, ' '), limit);
  return {
    id: tidyId(piece.id),
    title: line(piece.title, 200),
    description: clip(piece.description.replace(CONTROL, ''), 20_000),
    criteria: distinct(piece.criteria.map((text) => line(text, 1000).replace(BULLET, ''))),
    dependsOn: distinct(piece.dependsOn.map(tidyId)),
    covers: distinct(piece.covers.flatMap((id) => requirementNamed(requirements, id)?.id ?? [])),
  };
}

function faultsOf(pieces: Piece[]): string[] {
  const ids = pieces.map(({ id }) => id);
  return [
    ...(pieces.length === 0 || pieces.length > MOST_PIECES ? [`a split has 1 to ${MOST_PIECES} issues`] : []),
    ...repeated(ids).map((id) => `two issues have the id ${id}`),
    ...repeated(pieces.map(({ title }) => title.toLowerCase())).map((title) => `two issues are titled "${title}"`),
    ...pieces.flatMap(({ id, title, criteria, dependsOn }) => [
      ...(title ? [] : [`${id} has no title`]),
      ...(criteria.some(Boolean) ? [] : [`${id} has no criteria`]),
      ...dependsOn
        .filter((other) => !ids.includes(other))
        .map((other) => `${id} depends on ${other}, which is no issue`),
    ]),
  ];
}

/** Each after its dependencies, and otherwise as given. */
function inOrder(pieces: Piece[]): Parsed<Piece[]> {
  const order = orderIssues(
    pieces.map((piece, priority) => ({ id: piece.id, dependencies: piece.dependsOn, priority, piece })),
  );
  if (order.kind === 'cycle')
    return { kind: 'invalid', why: `its dependencies have a cycle: ${order.ids.join(' → ')}` };
  return { kind: 'valid', value: order.issues.map(({ piece }) => piece) };
}

export function splitAnswer(requirements: Requirement[]): AnswerFormat<Piece[]> {
  return jsonAnswer(splitSchema, ({ issues }) => {
    const pieces = issues.map((issue) => tidy(issue, requirements));
    const faults = faultsOf(pieces);
    if (faults.length > 0) return { kind: 'invalid', why: oneLine(faults.join('; '), 600) };
    const mended = pieces.map(readable);
    const unreadable = pieces[mended.indexOf(null)];
    if (unreadable)
      return { kind: 'invalid', why: `the description or criteria of ${unreadable.id} are not plain text` };
    return inOrder(mended.filter((piece) => piece !== null));
  });
}
