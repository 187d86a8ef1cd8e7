import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { AgentCall } from '../../adapters/agents/adapter.js';
import { adapterOf, findCommand } from '../../adapters/agents/registry.js';
import { globalConfig } from '../../adapters/git/own-repository.js';
import { hasJob, runJob } from '../../adapters/jobs/index.js';
import type { JobSpec } from '../../adapters/jobs/job.js';
import { agentEnv } from '../../config/agent-env.js';
import type { AnswerFormat } from '../../domain/loop/answers.js';
import { type Attach, type Brief, composePrompt } from '../../domain/prompts/frame.js';
import { type Attempt, type CallOutcome, spendOf } from '../../domain/run/call.js';
import type { AgentSettings } from '../../domain/run/settings.js';
import { sparing } from '../../domain/text/secrets.js';
import { duration, oneLine } from '../../domain/text/text.js';
import { enterCall } from '../../runs/ledger.js';
import type { Environment } from '../../system/environment.js';
import { agentIn, confine, sandboxAdvice, sandboxOf } from '../run/confine.js';
import { borrowedOf, type CallWorkspace, frozen, jobEnv, type RunContext } from '../run/context.js';
import { refuseIfClosed } from '../workspace/commands.js';
import { decideHidden } from '../workspace/hidden.js';
import { readyAgentsCheckout } from './checkout.js';
import { OUTPUT, readReply } from './reply.js';

export interface Question<T> {
  access: AgentCall['access'];
  format: AnswerFormat<T>;
  /** For `AUTORESEARCH_ISSUE`. */
  issue: string;
  /** The role's prompt, where it is not named after the role. */
  template?: string;
  images?: string[];
  /** A commit whose files the agent goes on from. */
  edits?: string | null;
  /** Commands and globs that the agent must act on, and that its prompt so gives unmasked. */
  controlData?: string[];
  brief(attach: Attach): Brief | Promise<Brief>;
  /** Readies a tool of ours for the agent, whose variables are `env`. Gives more variables, and folders that it may write. */
  equip?(env: Environment, agent: AgentSettings): { env: Environment; writable: string[] };
}

export function agentNamed({ request }: RunContext, name: string): AgentSettings {
  const agent = request.settings.agents.find((each) => each.name === name);
  if (!agent) throw new Error(`This run has no agent named ${name}.`);
  return agent;
}

async function startSpec<T>(
  context: RunContext,
  attempt: Attempt,
  question: Question<T>,
  call: AgentCall,
): Promise<JobSpec> {
  const { folder, redact } = context;
  const { branch, library } = frozen<CallWorkspace>(folder.workspace);
  const agent = agentNamed(context, attempt.agent);
  const adapter = adapterOf(agent.kind);
  const attach: Attach = (name, text) => {
    const path = join(folder.attachments, `${attempt.step}-${name}`);
    writeFileSync(path, redact(text));
    return path;
  };
  // In a folder of its own, since `git config --global` writes a file beside it.
  const gitConfig = join(call.scratchDir, 'git/config');
  mkdirSync(dirname(gitConfig), { recursive: true });
  writeFileSync(gitConfig, globalConfig(borrowedOf(context).lender, context.env));
  // A run that was carried over from 0.1.0 has not decided yet.
  await decideHidden(context);
  const [, brief] = await Promise.all([
    readyAgentsCheckout(context, attempt, branch, question.edits),
    question.brief(attach),
  ]);
  const composed = composePrompt(library, { ...attempt, role: question.template ?? attempt.role }, brief);
  const prompt = sparing(question.controlData ?? [], redact)(composed);
  writeFileSync(call.promptFile, adapter.escapePrompt?.(prompt) ?? prompt);
  const { argv, env, files = {} } = adapter.invoke(call);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(call.scratchDir, name), text);
  const tool = question.equip?.(call.env, agent);
  const spec: JobSpec = {
    commands: [{ name: OUTPUT, argv, deadlineMs: attempt.deadlineMs }],
    cwd: call.dir,
    env: {
      ...call.env,
      ...env,
      ...tool?.env,
      GIT_CONFIG_GLOBAL: gitConfig,
      AUTORESEARCH_WORKTREE: call.dir,
    },
    secrets: context.secrets,
    stdinFile: call.promptFile,
    splitStderr: true,
    idleMs: context.request.settings.timeouts.idleMs,
    finalLine: adapter.finalLine?.source,
  };
  const needs = agentIn(context, agent, call.env);
  // A custom agent, or a CLI that writes files of its own there, might not start in a read-only checkout.
  const onlyReads = call.access === 'read' && agent.kind !== 'custom' && adapter.litter.length === 0;
  return confine(context, spec, {
    checkout: onlyReads ? null : call.dir,
    jobDir: call.scratchDir,
    agent: needs,
    writable: tool?.writable,
  });
}

async function outcomeOf<T>(context: RunContext, attempt: Attempt, question: Question<T>): Promise<CallOutcome<T>> {
  const { folder, request } = context;
  const agent = agentNamed(context, attempt.agent);
  const jobDir = folder.job(attempt.step);
  const env = {
    ...jobEnv(context, folder.work),
    ...agentEnv(agent, context.env).values,
    AUTORESEARCH_ROLE: attempt.role,
    AUTORESEARCH_ROUND: String(attempt.round),
    AUTORESEARCH_ISSUE: question.issue,
  };
  const command = findCommand(agent, env, folder.work);
  if (!command && !hasJob(jobDir)) {
    return { kind: 'unusable', detail: 'it is not installed', usage: { tokens: null, costUsd: null }, durationMs: 0 };
  }
  const call: AgentCall = {
    command: command ?? [],
    access: question.access,
    model: agent.model,
    resume: attempt.resume,
    schema: question.format.schema,
    budgetUsd: attempt.budgetUsd,
    budgetTokens: attempt.budgetTokens,
    isConfined: sandboxOf(context).mode !== 'off',
    dir: folder.work,
    promptFile: join(jobDir, 'prompt.md'),
    attachmentsDir: folder.attachments,
    images: question.images,
    scratchDir: jobDir,
    env,
  };
  refuseIfClosed(context);
  const result = await runJob(jobDir, () => startSpec(context, attempt, question, call), context.cancelled);
  const [ran] = result?.commands ?? [];
  const reply = await readReply(agent, call, ran ?? { code: null, stopped: null });
  const used = { usage: reply.usage, durationMs: ran?.durationMs ?? 0 };
  if (!result || !ran) return { ...used, kind: 'lost', detail: 'its process vanished, as in a reboot' };
  if (
    (ran.stopped === 'deadline' || ran.stopped === 'idle') &&
    (reply.kind === 'answer' || reply.kind === 'fault' || reply.kind === 'timeout')
  ) {
    const detail =
      ran.stopped === 'idle'
        ? `no sign of work for ${duration(request.settings.timeouts.idleMs)} (timeouts.idle)`
        : `timed out after ${duration(attempt.deadlineMs)} (${attempt.deadlineMs < request.settings.timeouts.agentMs ? 'its budget' : 'timeouts.agent'})`;
    return { ...used, kind: 'timeout', detail };
  }
  if (reply.kind !== 'answer')
    return { ...reply, ...used, detail: oneLine(reply.detail, 400) + sandboxAdvice(context, reply.detail, env, agent) };
  const { conversation } = reply;
  return { ...used, kind: 'answer', answer: question.format.read(reply.text), conversation, endedAt: result.endedAt };
}

/** Runs an agent in the run's checkout, or attaches to the job that an earlier attempt of this step began. */
export async function callAgent<T>(
  context: RunContext,
  attempt: Attempt,
  question: Question<T>,
): Promise<CallOutcome<T>> {
  const outcome = await outcomeOf(context, attempt, question);
  enterCall(context.folder, attempt.step, { agentCalls: 1, ...spendOf(outcome) });
  return outcome;
}
