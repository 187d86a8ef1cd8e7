import { posix } from 'node:path';
import parseDuration from 'parse-duration';
import * as z from 'zod';

// The kinds of value that flags, variables and config share. Each error message completes "Use …".
// The JSON Schema cannot see into a `preprocess`, so `meta` tells editors which other forms it takes.

const SCALES: Record<string, number> = { k: 1e3, m: 1e6 };
const WRITTEN_NUMBER = /^\$?((?:\d+|[1-9]\d{0,2}(?:[,_]\d{3})+)(?:\.\d+)?|\.\d+)([kKmM]?)$/;

/** `5000000`, `5_000_000`, `5,000,000` and `5M`. Anything else, such as `1,5`, is left for the schema to refuse. */
function asNumber(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  const [, digits, scale = ''] = WRITTEN_NUMBER.exec(value.trim()) ?? [];
  return digits ? Number(`${digits.replace(/[,_]/g, '')}e${Math.log10(SCALES[scale.toLowerCase()] ?? 1)}`) : value;
}

function numeric(schema: z.ZodNumber) {
  const type = [schema.format === 'safeint' ? 'integer' : 'number', 'string'];
  return z.preprocess(asNumber, schema).meta({ type, pattern: WRITTEN_NUMBER.source });
}

export function wholeNumber(least: number) {
  return numeric(z.int({ error: `a whole number, ${least} or more` }).min(least));
}

export const port = numeric(z.int({ error: 'a port from 1 to 65535' }).min(1).max(65_535));
export const score = numeric(z.number({ error: 'a number from 0 to 100' }).min(0).max(100));
export const dollars = numeric(z.number({ error: 'an amount above 0, such as 20 or 2.50' }).positive());
export const rate = numeric(z.number({ error: 'dollars for a million tokens, such as 1.25' }).nonnegative());

export function oneOf<const Names extends readonly [string, ...string[]]>(...names: Names) {
  const lowered = (value: unknown) => (typeof value === 'string' ? value.trim().toLowerCase() : value);
  return z.preprocess(lowered, z.enum(names, { error: `one of ${names.join(', ')}` }));
}

export function text(expected: string) {
  return z.string({ error: expected }).trim().min(1);
}

// The library skips words it does not know, and gives a bare number a unit, so the form is checked first.
const DURATION = /^(?:\d+(?:\.\d+)? ?(?:ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?) ?)+$/i;
// Node's timers overflow soon after this, and then fire at once.
const LONGEST_MS = 24 * 86_400_000;

/** In milliseconds, with no limit, for what no timer waits for. */
export const age = z
  .string({ error: 'a duration with its unit, such as 90s, 30m or 1h30m' })
  .trim()
  .regex(DURATION)
  .transform((written) => Math.round(parseDuration(written) ?? 0));

/** In milliseconds. */
export const duration = age.pipe(z.number({ error: 'a duration from 1ms to 24d' }).min(1).max(LONGEST_MS));

export const secondsOrDuration = z
  .string()
  .transform((value) => value.replace(/^[\d.]+$/, '$&s'))
  .pipe(duration);

/** One item may stand without a list around it. */
export function listOf<Item extends z.ZodType>(item: Item, expected: string) {
  return z
    .preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(item, { error: expected }))
    .meta({ type: ['array', 'string'] });
}

function splitAtCommas(value: unknown): unknown {
  return typeof value === 'string' ? value.split(/[\s,，]+/).filter(Boolean) : value;
}

export const agentNames = z
  .preprocess(
    splitAtCommas,
    z.array(text("an agent's name"), { error: 'one or more agents, such as claude,codex' }).min(1),
  )
  .meta({ type: ['array', 'string'] });

function staysInside(path: string): boolean {
  return !/^(?:\/|~\/|\.\.(?:\/|$)|\.\/?$)/.test(posix.normalize(path));
}

export const projectPath = text('a path')
  .refine(staysInside, { error: 'a path inside the project, relative to its root' })
  .refine((path) => !/^\.git(?:\/|$)/.test(posix.normalize(path)), { error: 'a path outside .git' })
  .transform((path) => posix.normalize(path).replace(/\/$/, ''));

/** `migrations/` means everything in that folder, and a leading `/` the project's root, as in .gitignore. */
export const glob = text('a glob in quotes, such as "migrations/**"')
  .transform((pattern) => pattern.replace(/^\.?\//, '').replace(/\/$/, '/**'))
  .refine(staysInside, { error: 'a glob inside the project, relative to its root' });

export const branchName = z
  .preprocess(
    (value) => (Number.isInteger(value) ? String(value) : value),
    text('a branch name, such as main (in quotes if it looks like a number)').regex(/^(?!-)(?!.*\.\.)[^\s~^:?*[\\]+$/),
  )
  .meta({ type: ['string', 'integer'] });

export const planPolicy = oneOf('auto', 'always', 'never');
export const mergePolicy = oneOf('auto', 'approve', 'never');
