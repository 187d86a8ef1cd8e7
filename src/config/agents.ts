import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { adapterOf, BUILT_IN_AGENTS, DEFAULT_AGENTS, findCommand, modelOf } from '../adapters/agents/registry.js';
import type { AgentSettings } from '../domain/run/settings.js';
import type { Problem } from '../domain/text/problems.js';
import { agentEnv } from './agent-env.js';
import type { ConfigFile } from './config-file.js';
import { nearest } from './nearest.js';

interface Surroundings {
  projectDir: string;
  env: Record<string, string>;
  file: ConfigFile;
}

/** Agents run in a checkout, where an uncommitted script is missing and a committed one can be edited. */
function anchored(word: string, index: number, { projectDir, env }: Surroundings): string {
  if (word.startsWith('~/') && env.HOME) return join(env.HOME, word.slice(2));
  const path = resolve(projectDir, word);
  if (path === resolve(projectDir) || !existsSync(path)) return word;
  // A bare word may only happen to match a name in the project, as in `npm test` or `node` itself.
  const isPath = word.includes('/') || (statSync(path).isFile() && (index > 0 || word.includes('.')));
  return isPath ? path : word;
}

function settingsOf(name: string, around: Surroundings): AgentSettings {
  const { env, file } = around;
  const custom = new Map(Object.entries(file.config.customAgents ?? {})).get(name);
  const ownVariable = env[`AGENT_MODEL_${name.toUpperCase().replace(/[^A-Z\d]/g, '_')}`];
  const kind = custom ? (custom.extends ?? 'custom') : name;
  const { prices } = file.config;
  return {
    name,
    kind,
    command: custom?.command?.map((word, index) => anchored(word, index, around)) ?? null,
    // A variant exists for its model, so the variable for all agents does not replace that.
    model: ownVariable?.trim() || custom?.model || env.AGENT_MODEL?.trim() || file.config.models?.[name] || null,
    ...(custom?.env && { env: custom.env }),
    ...(BUILT_IN_AGENTS.includes(kind) && adapterOf(kind).stopsAtBudget && { stopsAtBudget: true }),
    ...(prices && { prices }),
  };
}

const hasKnownKind = ({ kind }: AgentSettings) => kind === 'custom' || BUILT_IN_AGENTS.includes(kind);

function unknownAgent(name: string, where: string, known: string[]): Problem {
  const meant = nearest(name, known);
  return {
    cause: `${where}: unknown agent "${name}".`,
    fix: `${meant ? `Did you mean "${meant}"? ` : ''}Use one of ${known.join(', ')}, or define it under customAgents.`,
  };
}

function notInstalled({ name, kind, command }: AgentSettings, { file }: Surroundings): Problem {
  if (!command) return { cause: `The agent ${name} is not installed, or not on PATH.`, fix: adapterOf(kind).install };
  return {
    cause: `${file.locate(['customAgents', name, 'command'])}: the agent ${name} cannot run "${command[0]}".`,
    fix: 'Install it or correct the path. A script must be executable, or follow its interpreter: [node, agent.mjs].',
  };
}

function unsetVariables(agent: AgentSettings, { env, file }: Surroundings): Problem[] {
  return agentEnv(agent, env).unset.map((name) => ({
    cause: `${file.locate(['customAgents', agent.name, 'env'])}: ${name} is not set, or is a tracker's token, which no agent gets.`,
    fix: `Export ${name} in your shell.`,
  }));
}

/** Whether its code would go to a provider that the user has named, by installing its CLI or by a model. */
function hasChosenProvider(agent: AgentSettings, env: Record<string, string>): boolean {
  return !adapterOf(agent.kind).picksProvider || modelOf(agent, { ...env, ...agentEnv(agent, env).values }) !== null;
}

function noProvider({ name }: AgentSettings): Problem {
  return {
    cause: `No agent is chosen. ${name} is installed, but with no model it may send your code to a provider of its own choice.`,
    fix: `Set models.${name} to a provider/model in .autoresearch/config.yaml, or accept its choice with -a ${name}.`,
  };
}

function noneInstalled(custom: string[]): Problem {
  const installs = DEFAULT_AGENTS.map((name) => `\n  ${name}: ${adapterOf(name).install}`).join('');
  const other = custom.length > 0 ? `Choose your own with -a ${custom.join(',')}, or install one:` : 'Install one:';
  return { cause: `No agent is installed: none of ${DEFAULT_AGENTS.join(', ')} is on PATH.`, fix: other + installs };
}

/** The rotation: the agents named by the flag, else by the config, else the default ones that are set up. */
export function chooseAgents(
  flag: string[] | undefined,
  around: Surroundings,
): { agents: AgentSettings[]; problems: Problem[] } {
  const { file, env, projectDir } = around;
  const custom = Object.keys(file.config.customAgents ?? {});
  const known = [...new Set([...BUILT_IN_AGENTS, ...custom])];
  const isInstalled = (agent: AgentSettings) => Boolean(findCommand(agent, env, projectDir));
  // While customAgents is unreadable, any name may be one of them.
  const unknown = (name: string, where: string) =>
    known.includes(name) || file.isBroken('customAgents') ? [] : [unknownAgent(name, where, known)];
  const problems = Object.keys(file.config.models ?? {}).flatMap((name) =>
    unknown(name, file.locate(['models', name])),
  );

  const named = flag ?? file.config.agents;
  const defaults = named ? [] : DEFAULT_AGENTS.map((name) => settingsOf(name, around));
  // One that extends an unknown agent stays in, to be reported.
  const installed = defaults.filter((agent) => !hasKnownKind(agent) || isInstalled(agent));
  const enrolled = installed.filter((agent) => !hasKnownKind(agent) || hasChosenProvider(agent, env));
  const names = named ?? enrolled.map(({ name }) => name);
  if (names.length === 0 && !file.isBroken('agents')) {
    problems.push(installed[0] ? noProvider(installed[0]) : noneInstalled(custom));
  }
  const agents = names.map((name) => settingsOf(name, around));
  for (const [index, agent] of agents.entries()) {
    const where = flag ? '--agents' : file.locate(['agents', index]);
    if (names.indexOf(agent.name) < index) {
      const fix = 'Name each agent once. A single agent reviews its own work in a fresh conversation.';
      problems.push({ cause: `${where}: the agent ${agent.name} is named twice.`, fix });
    } else if (!known.includes(agent.name)) problems.push(...unknown(agent.name, where));
    else if (!hasKnownKind(agent)) {
      problems.push(unknownAgent(agent.kind, file.locate(['customAgents', agent.name, 'extends']), BUILT_IN_AGENTS));
    } else if (!isInstalled(agent)) problems.push(notInstalled(agent, around));
    else problems.push(...unsetVariables(agent, around));
  }
  return { agents, problems };
}
