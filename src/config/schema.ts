import * as z from 'zod';
import { sandboxKeys } from './sandbox.js';
import { secretsIn } from './secret-variables.js';
import { uiKeys } from './ui.js';
import * as value from './values.js';

/** Every key is optional, and an unknown one is an error. */
function section<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape, { error: `a mapping with any of ${Object.keys(shape).join(', ')}` }).partial();
}

function byName<Value extends z.ZodType>(item: Value, example: string) {
  const error = (issue: { code?: string }) =>
    issue.code === 'invalid_key'
      ? 'a name that starts with a letter and has only letters, digits and _ . : -'
      : `a mapping such as ${example}`;
  return z.record(z.string().regex(/^\p{L}[\p{L}\d_.:-]*$/u), item, { error });
}

/** A string is split into words only where a shell would do nothing more with it. */
function asWords(command: unknown): unknown {
  if (typeof command === 'string' && !/["'\\$`|&;<>*?()]/.test(command)) return command.split(/\s+/).filter(Boolean);
  return Array.isArray(command) ? command.map((word) => (Number.isInteger(word) ? String(word) : word)) : command;
}

const command = z
  .preprocess(
    asWords,
    z
      .array(z.string({ error: 'quotes around it' }), { error: 'a list of words, such as [node, agent.mjs]' })
      .min(1)
      .refine(([program]) => program !== '', { error: 'a program as the first word' }),
  )
  .meta({ type: ['array', 'string'], items: { type: ['string', 'integer'] } });

const envSchema = byName(
  z.union([z.string(), z.number(), z.boolean()], { error: 'a text, a number, true or false' }).transform(String),
  '{ BASE_URL: https://example.com }',
).check(({ value: env, issues }) => {
  for (const [name] of Object.entries(env).filter(
    ([name, text]) => secretsIn({ [name]: text }).length > 0 && !text.includes('${'),
  )) {
    issues.push({
      code: 'custom',
      path: [name],
      input: '…',
      message: 'a variable of your shell, such as "${MY_KEY}": settings are kept in history',
    });
  }
});

const customAgent = z
  .strictObject(
    {
      extends: value
        .text("a built-in agent's name")
        .optional()
        .describe('The built-in agent that this is a variant of.'),
      command: command
        .optional()
        .describe(
          'The program and its arguments. Unless it extends an agent, it gets the prompt on stdin and answers on stdout.',
        ),
      model: value.text("a model's name").optional().describe('Its model.'),
      env: envSchema.optional().describe('Variables to add. ${NAME} stands for a variable of your shell.'),
    },
    { error: 'a mapping such as { command: [node, agent.mjs] }' },
  )
  .refine((agent) => agent.extends !== undefined || agent.command !== undefined, {
    error:
      'a command, such as { command: [node, agent.mjs] }, or an agent to vary, such as { extends: claude, model: opus }',
  });

const price = z.strictObject(
  {
    input: value.rate,
    output: value.rate,
    cacheRead: value.rate.optional().describe('Input that is read from the cache. Default: as input.'),
    cacheWrite: value.rate.optional().describe('Input that is written to the cache. Default: as input.'),
  },
  { error: 'a mapping such as { input: 1.25, output: 10 }' },
);

/** YAML 1.2 reads `no` and `off` as words, but nobody means a command by them. */
function asSwitch(setup: unknown): unknown {
  if (typeof setup !== 'string') return setup;
  if (/^(?:false|no|off|none)$/i.test(setup)) return false;
  return /^(?:true|yes|on|auto)$/i.test(setup) || setup;
}

const gateCommand = value
  .text('a shell command, such as "npm test"; to do without a gate, leave it out')
  .regex(/^(?!(?:yes|no|on|off|auto|none)$)/i);

/** `.autoresearch/config.yaml`. Durations come out as milliseconds. */
export const configSchema = section({
  agents: value.agentNames.describe('The agents, in turn order. Default: those of claude, codex, opencode set up.'),
  customAgents: byName(customAgent, '{ mine: { command: [node, agent.mjs] } }').describe(
    'Any command as an agent, or a variant of a built-in one.',
  ),
  models: byName(value.text("a model's name"), '{ claude: opus }').describe('The model of each agent.'),
  passingScore: value.score.describe('The review score that accepts a change. Default: 85.'),
  maxRounds: value.wholeNumber(1).describe('The most rounds that may write. Default: 42.'),
  maxConsecutiveFailures: value.wholeNumber(1).describe('Rounds in a row without progress that end a run. Default: 3.'),
  maxRetries: value.wholeNumber(0).describe('Retries of an agent call after a passing fault. Default: 5.'),
  plan: value.planPolicy.describe('When to split an issue into subtasks. Default: auto, for large issues.'),
  merge: value.mergePolicy.describe('Whether to merge an accepted change. Default: auto.'),
  targetBranch: value.branchName.describe('The branch to start from and merge into.'),
  gates: byName(gateCommand, '{ test: npm test }').describe('Commands that must pass, in order. Default: detected.'),
  setup: z
    .preprocess(asSwitch, z.union([z.boolean(), value.text('a shell command')], { error: 'a shell command, or false' }))
    .describe('The command that makes a checkout ready, or false for none. Default: detected from the lockfile.'),
  copy: value.listOf(value.projectPath, 'a list of paths').describe('Ignored files that each checkout needs.'),
  ...sandboxKeys,
  hooks: z
    .preprocess(asSwitch, z.boolean({ error: 'true or false' }))
    .describe('Whether your git hooks apply to the change. Default: true.'),
  signOff: z
    .preprocess(asSwitch, z.boolean({ error: 'true or false' }))
    .describe('Whether the delivered commit gets a Signed-off-by line in your name. Default: false.'),
  ignoreChecks: z
    .preprocess(
      (names) => (typeof names === 'string' ? [names] : names),
      z.array(value.text("a check's name"), { error: "a list of checks' names" }),
    )
    .meta({ type: ['array', 'string'] })
    .describe('CI checks that do not count, by name. * stands for any text.'),
  protect: value
    .listOf(value.glob, 'a list of globs')
    .describe('Paths whose edits wait for your word, beyond the usual.'),
  exam: value
    .listOf(value.glob, 'a list of globs')
    .describe('Files that judge work, beyond those known by convention.'),
  knownFailures: value
    .oneOf('ask', 'allow')
    .describe('Whether tests that are red on the base too need your word. Default: ask.'),
  ui: section(uiKeys).describe('Checks in a browser. Default: only for changes to pages, and those with flows.'),
  budget: section({
    usd: value.dollars.describe('Dollars that one run or batch may spend.'),
    tokens: value.wholeNumber(1).describe('Tokens that one run or batch may use.'),
    time: value.duration.describe('How long one run or batch may take.'),
  }).describe('Limits that end a run. Default: $50; $200 for a batch, and $10 for a PRD.'),
  prices: z
    .record(z.string(), price, { error: 'a mapping such as { my-model: { input: 1.25, output: 10 } }' })
    .describe('Dollars for a million tokens, by model or agent, where an agent reports no cost. Default: list prices.'),
  timeouts: section({
    agent: value.duration.describe('The longest agent call. Default: 30m.'),
    idle: value.duration.describe('How long an agent may show no sign of work. Default: 10m.'),
    gate: value.duration.describe('The longest gate, setup or guard command. Default: 15m.'),
    retry: value.duration.describe('The first wait after a passing fault; it doubles. Default: 1s.'),
    rateLimit: value.duration.describe('The first wait after a rate limit that names no time. Default: 1m.'),
    ci: value.duration.describe('The longest wait for CI on one commit. Default: 2h.'),
    ciGrace: value.duration.describe('How long checks may take to appear before a change has none. Default: 1m.'),
    ciPoll: value.duration.describe('The longest time between two looks at CI. Default: 1m.'),
  }).describe('Time limits and waits.'),
  webhook: z
    .url({ protocol: /^https?$/, error: 'an http or https address' })
    .describe('Gets a POST when a run or batch ends or needs a person. AUTORESEARCH_WEBHOOK wins over it.'),
  concurrency: value.wholeNumber(1).describe('Issues at once in a batch. Default: 4.'),
});

export type Config = z.output<typeof configSchema>;

/** For editors. Values that the reader converts, such as durations, are described as they are written. */
export function configJsonSchema(): string {
  return `${JSON.stringify(z.toJSONSchema(configSchema, { io: 'input' }), null, 2)}\n`;
}
