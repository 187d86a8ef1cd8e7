// Flows as people and agents write them. Each message of a schema completes "Use …", as in the config.
import * as z from 'zod';
import { oneLine } from '../text/text.js';
import { type Flow, isAppPath, isUploadPath, LONGEST_NAME, LONGEST_TEXT, MOST_STEPS } from './flow.js';
import { VIEWPORT_FORMS, viewportOf } from './settings.js';

export const APP_PATH = 'a path in the app, such as /about';
const FILE = "a file's path from the project's root, with no part that starts with a dot";
const STEPS =
  'one of { go: /path }, { click: … }, { type: …, into: … }, { select: …, from: … }, { check: … }, { uncheck: … }, ' +
  '{ hover: … }, { upload: …, into: … }, { press: Enter }, { expect: … }, { expectNot: … }, { viewport: phone }, ' +
  '{ signedOut: true }';
const QUOTES = 'with quotes around a selector that starts with # or [';

const line = (expected: string) =>
  z
    .string({ error: expected })
    .trim()
    .max(LONGEST_TEXT, { error: `at most ${LONGEST_TEXT} characters` });
const orNumber = (text: z.ZodString) =>
  z
    .preprocess((given) => (typeof given === 'number' ? String(given) : given), text)
    .meta({ type: ['string', 'number'] });

const words = orNumber(line(`a text, ${QUOTES}`).min(1));
const within = { in: words.optional() };
export const viewportName = line(VIEWPORT_FORMS).refine(viewportOf, { error: VIEWPORT_FORMS });

/** The first key of each is its verb. */
const KINDS = [
  z.strictObject({ go: line(APP_PATH).min(1).refine(isAppPath, { error: APP_PATH }) }),
  z.strictObject({ click: words, ...within }),
  z.strictObject({ type: orNumber(line('a text')), into: words, ...within }),
  z.strictObject({ select: words, from: words, ...within }),
  z.strictObject({ check: words, ...within }),
  z.strictObject({ uncheck: words, ...within }),
  z.strictObject({ hover: words, ...within }),
  z.strictObject({ upload: line(FILE).refine(isUploadPath, { error: FILE }), into: words, ...within }),
  z.strictObject({ press: words }),
  z.strictObject({ expect: words, ...within }),
  z.strictObject({ expectNot: words, ...within }),
  z.strictObject({ viewport: viewportName }),
  z.strictObject({ signedOut: z.literal(true, { error: 'true' }) }),
] as const;

export const VERBS = KINDS.flatMap(({ shape }) => Object.keys(shape).slice(0, 1));

export const isMapping = (given: unknown): given is Record<string, unknown> =>
  typeof given === 'object' && given !== null && !Array.isArray(given);

/** A union would report every kind that a step is not, so the step is held against the kind of its verb first. */
function checkStep(given: unknown, context: z.RefinementCtx): unknown {
  // A CLI that holds its answer to a schema sends null for each key that it leaves out.
  const step = Object.fromEntries(Object.entries(isMapping(given) ? given : {}).filter(([, value]) => value !== null));
  const keys = Object.keys(step);
  const kind = KINDS.find(({ shape }) => keys.includes(Object.keys(shape)[0] ?? ''));
  const unknown = keys.find((key) => !(kind ? [kind] : KINDS).some(({ shape }) => Object.hasOwn(shape, key)));
  if (unknown !== undefined) {
    const where = kind ? ` beside "${Object.keys(kind.shape)[0]}"` : '';
    context.addIssue(`${STEPS}. There is no key ${JSON.stringify(oneLine(unknown, 40))}${where}`);
  } else if (!kind) context.addIssue(`${STEPS}, ${QUOTES}`);
  else {
    const { path, message } = kind.safeParse(step).error?.issues[0] ?? {};
    if (path) context.addIssue({ code: 'custom', path, message });
  }
  return step;
}

export const stepsSchema = z
  .array(z.preprocess(checkStep, z.union(KINDS)), { error: 'a list of steps' })
  .min(1)
  .refine((steps) => steps.findLastIndex((step) => 'signedOut' in step) <= 0, {
    error: 'signedOut only as the first step',
  });

function readFlow(written: unknown, given: unknown): Flow {
  const whole = typeof written === 'string' || typeof written === 'number' ? oneLine(String(written)) : '';
  const name = oneLine(whole, LONGEST_NAME) || 'unnamed';
  const refused = (problem: string) => ({ name, steps: [], problem });
  if (name !== whole) return refused(`A flow needs a name of 1 to ${LONGEST_NAME} characters.`);
  const length = Array.isArray(given) ? given.length : null;
  if (given === null || length === 0) return { name, steps: [] };
  if (length && length > MOST_STEPS)
    return refused(`It has ${length} steps. Split it into flows of at most ${MOST_STEPS}.`);
  const { data, error } = stepsSchema.safeParse(given);
  if (data) return { name, steps: data };
  const { path: [index, key] = [], message } = error.issues[0] ?? {};
  const place = typeof index === 'number' ? `Step ${index + 1}` : 'It';
  return refused(`${place} cannot be read. ${key ? `For "${String(key)}", use` : 'Use'} ${message}.`);
}

/**
 * Reads steps by name, or a list of `{ name, steps }`. It never throws: a flow that cannot be read has a `problem`,
 * which names the step and the fix. A name with no steps, or with null, gives a flow with no steps and no problem.
 */
export function readFlows(given: unknown): Flow[] {
  if (given === null || given === undefined) return [];
  if (isMapping(given)) return Object.entries(given).map(([name, steps]) => readFlow(name, steps));
  const isNamed = (item: unknown): item is Record<string, unknown> => isMapping(item) && 'name' in item;
  if (Array.isArray(given) && given.every(isNamed)) return given.map(({ name, steps }) => readFlow(name, steps));
  const problem = 'Flows are lists of steps by name, as in {"clear the list": [{"click": "Clear"}]}.';
  return [{ name: 'unnamed', steps: [], problem }];
}

/** An agent may write "none", or a list of steps with no name. Neither is worth a paid call to mend. */
export function flowsInAnswer(answer: unknown): Flow[] {
  const given = isMapping(answer) ? answer.flows : null;
  if (!Array.isArray(given)) return isMapping(given) ? readFlows(given) : [];
  const items = given.filter(isMapping);
  return readFlows(items.length > 0 && items.every((item) => !('steps' in item)) ? { flow: items } : items);
}

const closed = (properties: Record<string, unknown>) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});
const TYPES: Record<string, unknown> = { in: ['string', 'null'], signedOut: 'boolean' };
const stepForms = KINDS.map(({ shape }) =>
  closed(Object.fromEntries(Object.keys(shape).map((key) => [key, { type: TYPES[key] ?? 'string' }]))),
);

/** For CLIs that hold an answer to a schema: a list of `{ name, steps }`. */
export const FLOWS_SCHEMA: Record<string, unknown> = {
  type: 'array',
  items: closed({ name: { type: 'string' }, steps: { type: 'array', items: { anyOf: stepForms } } }),
};

/** What agents are told of the steps. */
export const STEP_GUIDE = `A flow is a list of at most ${MOST_STEPS} steps. It starts in a fresh tab, on the first page unless it begins with "go".
- {"go": "/cart"}, {"click": "Save"}, {"hover": "Help"}, {"press": "Enter"}
- {"type": "Tea", "into": "Item"}, {"select": "Large", "from": "Size"}, {"check": "Gift wrap"}, {"uncheck": "Gift wrap"}
- {"upload": "test/photo.png", "into": "Photo"} takes a file of the repository.
- {"expect": "Saved"} waits until that text in the same case, or a control of that name, is visible. {"expectNot": "Tea"} waits until it is not.
- {"viewport": "phone"} goes on at another size. {"signedOut": true}, as the first step, does without the saved login.
Name a target as a user sees it: by its whole text, label or aria-label. "css=…" is a selector. "in" narrows a step to the row, list item, dialog or form with that name or text: {"click": "Delete", "in": "Milk"}. {"expect": "Tea", "in": "Item"} reads the value of the field Item. Steps wait by themselves.`;
