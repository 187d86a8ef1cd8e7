import { budgetOf } from '../domain/run/budget.js';
import type { Settings } from '../domain/run/settings.js';
import { UserError } from '../domain/text/problems.js';
import { chooseAgents } from './agents.js';
import { readConfig } from './config-file.js';
import { type Flags, readFlags, readVariables } from './overrides.js';
import { sandboxSettings } from './sandbox.js';
import { uiProblems, uiSettings } from './ui.js';

export type { Flags };

const MINUTE_MS = 60_000;

/** Flags, then variables, then the config file, then defaults. Throws one `UserError` with every problem. */
export function loadSettings(input: {
  projectDir: string;
  flags: Flags;
  env: Record<string, string>;
  callsNoAgent?: boolean;
}): Settings {
  const { projectDir, env } = input;
  const { values: flags, problems: flagProblems } = readFlags(input.flags);
  const { values: variables, problems: variableProblems } = readVariables(env);
  const file = readConfig(projectDir);
  const { agents, problems: agentProblems } = chooseAgents(flags.agents, { projectDir, env, file });
  const problems = [
    ...flagProblems,
    ...variableProblems,
    ...file.problems,
    ...uiProblems(file, projectDir),
    ...(input.callsNoAgent ? [] : agentProblems),
  ];
  // One value can fail two checks that have the same message.
  const distinct = new Map(problems.map((problem) => [problem.cause, problem]));
  if (distinct.size > 0) throw new UserError(...distinct.values());

  const { config } = file;
  const maxRounds = flags.maxRounds ?? config.maxRounds ?? 42;
  const limits = {
    usd: flags.budgetUsd ?? config.budget?.usd ?? null,
    tokens: flags.budgetTokens ?? config.budget?.tokens ?? null,
    timeMs: flags.budgetTime ?? config.budget?.time ?? null,
  };
  return {
    agents,
    passingScore: variables.PASSING_SCORE ?? config.passingScore ?? 85,
    maxRounds,
    maxConsecutiveFailures: variables.MAX_CONSECUTIVE_FAILURES ?? config.maxConsecutiveFailures ?? 3,
    maxRetries: variables.MAX_RETRIES ?? config.maxRetries ?? 5,
    plan: flags.plan ?? config.plan ?? 'auto',
    merge: flags.merge ?? config.merge ?? 'auto',
    mergeIsExplicit: flags.merge !== undefined,
    ...((flags.agents || flags.targetBranch) && {
      explicit: (['agents', 'targetBranch'] as const).filter((name) => flags[name]),
    }),
    gates: config.gates ?? null,
    setup: config.setup === true ? null : (config.setup ?? null),
    copy: config.copy ?? [],
    sandbox: sandboxSettings(config, { projectDir, env }),
    hooks: config.hooks ?? true,
    ...(config.ignoreChecks && { ignoreChecks: config.ignoreChecks }),
    ...(config.signOff && { signOff: true }),
    protect: config.protect ?? [],
    exam: config.exam ?? [],
    knownFailures: config.knownFailures ?? 'ask',
    allow: flags.allow ?? [],
    allowTestChanges: flags.allowTestChanges ?? false,
    hardGate: flags.hardGate ?? true,
    ui: uiSettings(file, {
      enabled: flags.uiVerify === false || flags.hardGate === false ? false : variables.UI_VERIFY_ENABLED,
      port: variables.UI_DEV_PORT,
      waitMs: variables.UI_VERIFY_TIMEOUT,
    }),
    budget: budgetOf(limits, maxRounds),
    timeouts: {
      agentMs: variables.AGENT_TIMEOUT ?? config.timeouts?.agent ?? 30 * MINUTE_MS,
      idleMs: config.timeouts?.idle ?? 10 * MINUTE_MS,
      gateMs: config.timeouts?.gate ?? 15 * MINUTE_MS,
      retryMs: config.timeouts?.retry ?? 1000,
      rateLimitMs: config.timeouts?.rateLimit ?? MINUTE_MS,
      ciMs: config.timeouts?.ci ?? 120 * MINUTE_MS,
      ciGraceMs: config.timeouts?.ciGrace ?? MINUTE_MS,
      ciPollMs: config.timeouts?.ciPoll ?? MINUTE_MS,
    },
    concurrency: flags.concurrency ?? config.concurrency ?? 4,
    targetBranch: flags.targetBranch ?? config.targetBranch ?? null,
  };
}
