// What an agent that writes code says when it stops: a JSON object, or plain text.
import * as z from 'zod';
import { withoutUsage } from '../run/agent-reply.js';
import { lastJsonObject } from '../text/last-json.js';
import { oneLine } from '../text/text.js';
import type { Flow } from '../ui/flow.js';
import { MOST_AGENT_FLOWS } from '../ui/flow-list.js';
import { flowsInAnswer } from '../ui/read-flows.js';
import type { AnswerFormat } from './answers.js';

const OUTCOMES = ['done', 'question', 'already-done'] as const;

export interface Handover {
  /** Default: `done`. */
  outcome?: (typeof OUTCOMES)[number];
  /** For whoever comes next. With a question, it is the question. */
  note: string;
  /** For the delivered commit. */
  subject?: string;
  /** The choices that the issue left open, as the agent made them. */
  decisions?: string[];
  flows?: Flow[];
}

const MOST_DECISIONS = 20;
const LONGEST_ANSWER = 100_000;
const FIELDS = ['outcome', 'summary', 'commit', 'decisions', 'flows'];
/** At the start of a subject, these tell git or a forge that the work is not to be merged. */
const UNFINISHED = /^(?:(?:fixup|squash|amend)!|(?:wip|draft):|\[(?:wip|draft)\]|#|\s)+/i;

const text = z.string().trim().catch('');
const decision = z.union([
  z.string(),
  z.record(z.string(), z.unknown()).transform((parts) => Object.values(parts).join(': ')),
]);

/** A field of the wrong type is left out: the edits are paid for, and count whatever the answer's form. */
const schema = z.object({
  outcome: text.transform((word) => OUTCOMES.find((each) => each === word.toLowerCase().replace(/[\s_]/, '-'))),
  summary: text,
  question: text,
  commit: text,
  decisions: z
    .union([z.array(decision.catch('')), z.string().transform((one) => [one])])
    .optional()
    .catch(undefined),
});

const lastParagraphOf = (prose: string) =>
  prose
    .trim()
    .split(/\n\s*\n/)
    .at(-1) ?? '';

/** The prose before the answer's object, which begins with one of its fields. */
function proseBefore(answer: string): string {
  const starts = [...answer.matchAll(/(?:```\w*\s*)?\{\s*"(?:outcome|summary|question|commit|decisions|flows)"/g)];
  return answer.slice(0, starts.at(-1)?.index);
}

function handoverIn(answer: string): Handover {
  const json = lastJsonObject(answer);
  const { outcome, summary, question, commit, decisions } = schema.parse(json ?? {});
  // Plain text may quote any JSON, such as a config file's.
  const endsWithIt = FIELDS.some((field) => json && field in json) && /\}[\s`]*$/.test(answer.slice(-100));
  if (!outcome && !endsWithIt) return { note: oneLine(lastParagraphOf(answer.slice(-4000)), 400) };
  const said = [summary, question].filter(Boolean).join(' ') || lastParagraphOf(proseBefore(answer));
  const subject = oneLine(commit.split('\n')[0]?.replace(UNFINISHED, '') ?? '', 100);
  const flows = flowsInAnswer(json).slice(0, 2 * MOST_AGENT_FLOWS);
  return {
    ...(flows.length > 0 && { flows }),
    outcome,
    note: oneLine(said, outcome === 'question' ? 2000 : 1000),
    // Some agents give the id of a commit that they made.
    subject: /\p{L}/u.test(subject) && !/^[\da-f]{7,64}$/.test(subject) ? subject : undefined,
    decisions: decisions?.flatMap((each) => oneLine(each, 400) || []).slice(0, MOST_DECISIONS),
  };
}

export const handoverAnswer: AnswerFormat<Handover> = {
  schema: null,
  read: (answer) => ({ kind: 'valid', value: handoverIn(withoutUsage(answer.slice(-LONGEST_ANSWER))) }),
};
