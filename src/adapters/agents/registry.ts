import { delimiter, resolve } from 'node:path';
import which from 'which';
import type { AgentSettings } from '../../domain/run/settings.js';
import { UserError } from '../../domain/text/problems.js';
import { readIfPresent } from '../../system/files.js';
import type { AgentAdapter } from './adapter.js';
import { claude, claudeMimo } from './claude.js';
import { codex } from './codex.js';
import { custom } from './custom.js';
import { deepseek } from './deepseek.js';
import { gemini } from './gemini.js';
import { opencode } from './opencode.js';

const BUILT_IN = new Map<string, AgentAdapter>([
  ['claude', claude],
  ['codex', codex],
  ['opencode', opencode],
  ['gemini', gemini],
  ['deepseek', deepseek],
  ['claude-mimo', claudeMimo],
]);

export const BUILT_IN_AGENTS: string[] = [...BUILT_IN.keys()];

/** The rotation when none is chosen: those of these that are installed, and whose provider the user has chosen. */
export const DEFAULT_AGENTS: string[] = ['claude', 'codex', 'opencode'];

export function adapterOf(kind: string): AgentAdapter {
  const adapter = kind === 'custom' ? custom : BUILT_IN.get(kind);
  if (adapter) return adapter;
  throw new UserError({
    cause: `There is no agent named "${kind}".`,
    fix: `Use one of ${BUILT_IN_AGENTS.join(', ')}, or define it under customAgents in .autoresearch/config.yaml.`,
  });
}

/** Null leaves the choice to the CLI. */
export function modelOf({ kind, model }: AgentSettings, env: Record<string, string>): string | null {
  try {
    return model ?? adapterOf(kind).configuredModel?.(env, readIfPresent) ?? null;
  } catch {
    // Settings that cannot be read are the CLI's to complain of.
    return null;
  }
}

function locate(executable: string, path: string, cwd: string): string | null {
  // Whole paths only: given a bare name and no PATH, `which` would search this process's own.
  const directories = executable.includes('/') ? ['.'] : path.split(delimiter).filter(Boolean);
  const candidates = directories.map((directory) => resolve(cwd, directory, executable));
  return candidates.find((candidate) => which.sync(candidate, { nothrow: true })) ?? null;
}

/** The agent's command with an absolute executable, or null when it is not installed. Relative paths start at `cwd`. */
export function findCommand(agent: AgentSettings, env: Record<string, string>, cwd = '.'): string[] | null {
  const commands = agent.command ? [agent.command] : adapterOf(agent.kind).executables.map((name) => [name]);
  for (const [executable, ...args] of commands) {
    const found = executable && locate(executable.replace(/^~(?=\/)/, env.HOME ?? '~'), env.PATH ?? '', cwd);
    if (found) return [found, ...args];
  }
  return null;
}
