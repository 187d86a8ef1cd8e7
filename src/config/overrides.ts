import * as z from 'zod';
import type { PlatformFlag } from '../adapters/platforms/common/declaration.js';
import type { SourceFlags } from '../adapters/platforms/common/platform.js';
import { PLATFORM_FLAGS, type PlatformFlags, SOURCE_NAMES } from '../adapters/platforms/declared.js';
import type { Problem } from '../domain/text/problems.js';
import { shown } from './config-problems.js';
import * as value from './values.js';

/** As the command line or the typed API gives them. */
export interface Flags extends SourceFlags, PlatformFlags {
  /** A list, or names between commas. */
  agents?: string | string[];
  maxRounds?: string | number;
  merge?: string;
  plan?: string;
  allow?: string[];
  allowTestChanges?: boolean;
  hardGate?: boolean;
  /** False turns the UI gate off. */
  uiVerify?: boolean;
  targetBranch?: string;
  budgetUsd?: string | number;
  budgetTokens?: string | number;
  budgetTime?: string;
  concurrency?: string | number;
}

const onOrOff = z.boolean({ error: 'true or false' });

const flagSchema = z
  .object({
    agents: value.agentNames,
    maxRounds: value.wholeNumber(1),
    merge: value.mergePolicy,
    plan: value.planPolicy,
    allow: value.listOf(value.glob, 'a list of globs'),
    allowTestChanges: onOrOff,
    hardGate: onOrOff,
    uiVerify: onOrOff,
    issueSource: value.oneOf(...SOURCE_NAMES),
    issuesDir: value.text('the path of a folder'),
    targetBranch: value.branchName,
    budgetUsd: value.dollars,
    budgetTokens: value.wholeNumber(1),
    budgetTime: value.duration,
    concurrency: value.wholeNumber(1),
  } satisfies Record<Exclude<keyof Flags, keyof PlatformFlags>, z.ZodType>)
  .partial();

/** A token is checked where it is used, since a problem here would quote it. */
function schemaOf(flag: PlatformFlag): z.ZodType {
  if (flag.kind === 'setting') return value.text(flag.expected);
  return flag.kind === 'target-branch' ? value.branchName : z.unknown();
}

const platformSchema = z
  .object(Object.fromEntries(PLATFORM_FLAGS.map(([key, flag]) => [key, schemaOf(flag)])))
  .partial();

const variableSchema = z
  .object({
    PASSING_SCORE: value.score,
    MAX_CONSECUTIVE_FAILURES: value.wholeNumber(1),
    MAX_RETRIES: value.wholeNumber(0),
    AGENT_TIMEOUT: value.secondsOrDuration,
    UI_VERIFY_ENABLED: z.stringbool({ error: 'yes or no' }),
    UI_VERIFY_TIMEOUT: value.secondsOrDuration,
    UI_DEV_PORT: value.port,
  })
  .partial();

/** Keeps the valid values, so that checks which depend on them can still be made. */
function parseEach<Schema extends z.ZodObject>(
  schema: Schema,
  given: [string, unknown][],
  label: (key: string) => string,
) {
  const input = Object.fromEntries(given);
  const issues = schema.safeParse(input).error?.issues ?? [];
  const problems = issues.map(({ path: [key], message }): Problem => {
    return { cause: `${label(String(key))} cannot be ${shown(input[String(key)])}.`, fix: `Use ${message}.` };
  });
  const valid = given.filter(([key]) => !issues.some((issue) => issue.path[0] === key));
  return { values: schema.parse(Object.fromEntries(valid)), problems };
}

export function flagOf(key: string): string {
  return key === 'maxRounds' ? 'max-rounds' : `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

export function readFlags(flags: Flags) {
  const own = parseEach(flagSchema, Object.entries(flags), flagOf);
  const platforms = parseEach(platformSchema, Object.entries(flags), flagOf);
  const given = PLATFORM_FLAGS.filter(([key]) => platforms.values[key] !== undefined);
  const refusals = given.flatMap(([, flag]) => (flag.kind === 'refused' ? [flag.problem] : []));
  const [branch] = given.flatMap(([key, { kind }]) =>
    kind === 'target-branch' ? [String(platforms.values[key])] : [],
  );
  return {
    values: { ...own.values, targetBranch: own.values.targetBranch ?? branch },
    problems: [...own.problems, ...platforms.problems, ...refusals],
  };
}

/** For flags that are kept. A token among them has gone into the run's environment by then. */
export function withoutTokens<Given extends Flags>(flags: Given): Given {
  const tokens = PLATFORM_FLAGS.filter(([, { kind }]) => kind === 'token');
  return { ...flags, ...Object.fromEntries(tokens.map(([key]) => [key, undefined])) };
}

/** An empty variable is unset, as it is to a shell script's defaults. */
export function readVariables(env: Record<string, string>) {
  const given = Object.entries(env).flatMap(([name, text]): [string, string][] =>
    text?.trim() ? [[name, text.trim()]] : [],
  );
  return parseEach(variableSchema, given, (name) => `The variable ${name}`);
}
