// What each agent CLI needs of the user's files and variables, which a sandbox would otherwise keep from it.
import { readFileSync } from 'node:fs';
import type { AgentSettings } from '../../domain/run/settings.js';
import type { Environment } from '../../system/environment.js';
import { orElse } from '../../system/or-else.js';
import { type Cloud, expand } from '../sandbox/places.js';

export interface Needs {
  /** The folders that it writes. */
  state: string[];
  /** The files that it writes elsewhere. */
  stateFiles: string[];
  /** They can name hooks, which the user's own sessions would run, and variables, which the next call would get. */
  settings: string[];
  /** The logins of the other CLIs. */
  othersLogins: string[];
  /** Through which its model is reached. */
  clouds: Cloud[];
  isOwnVariable(name: string): boolean;
}

interface Cli {
  state: string[];
  stateFiles?: string[];
  settings: string[];
  /** Its settings in the user's checkout. */
  projectSettings?: string[];
  logins: string[];
  /** Its provider's variables start with one of these. `setup` is the text of its settings and variables. */
  prefixes(setup: string): string[];
  /** Finds the variables that its settings take a key from. */
  namesKey?: RegExp;
  /** What in its settings or variables says that it uses each. */
  clouds?: Partial<Record<Cloud, RegExp>>;
}

const inXdgFolders = (name: string) => ['CONFIG', 'CACHE', 'DATA', 'STATE'].map((kind) => `$XDG_${kind}_HOME/${name}`);
const switchedOn = (name: string) => new RegExp(`${name}"?\\s*[=:]\\s*"?(1|true|yes|on)\\b`, 'i');

const claude: Cli = {
  state: ['$CLAUDE_CONFIG_DIR', '$XDG_STATE_HOME/claude'],
  stateFiles: ['~/.claude.json'],
  settings: ['$CLAUDE_CONFIG_DIR/settings.json', '/etc/claude-code/managed-settings.json'],
  projectSettings: ['.claude/settings.json', '.claude/settings.local.json'],
  logins: ['$CLAUDE_CONFIG_DIR/.credentials.json'],
  prefixes: () => ['ANTHROPIC_', 'CLAUDE_'],
  namesKey: /"apiKeyHelper"[^\n$]*\$\{?(\w+)/g,
  clouds: {
    aws: switchedOn('CLAUDE_CODE_USE_(BEDROCK|MANTLE|ANTHROPIC_AWS)'),
    google: switchedOn('CLAUDE_CODE_USE_VERTEX'),
    azure: switchedOn('CLAUDE_CODE_USE_FOUNDRY'),
  },
};

/** OpenCode's providers whose variables are not named after them. */
const PROVIDER_PREFIXES: Record<string, string[]> = {
  google: ['GEMINI_', 'GOOGLE_API_KEY', 'GOOGLE_GENERATIVE_AI_'],
  huggingface: ['HF_'],
  vercel: ['AI_GATEWAY_'],
  alibaba: ['DASHSCOPE_'],
  zai: ['ZHIPU_'],
  zhipuai: ['ZHIPU_'],
  moonshotai: ['MOONSHOT_'],
  togetherai: ['TOGETHER_'],
  // Their clouds decide.
  amazon: [],
  github: [],
};
/** With no model named, OpenCode goes by the keys that it finds. */
const USUAL_PROVIDERS = 'opencode anthropic openai google openrouter deepseek groq mistral xai'.split(' ');

function opencodePrefixes(setup: string): string[] {
  const named = [...setup.matchAll(/"(?:small_)?model"\s*:\s*"([a-z\d]+)[^"/]*\//gi)].map(([, name = '']) => name);
  return (named.length > 0 ? named : USUAL_PROVIDERS).flatMap(
    (name) => PROVIDER_PREFIXES[name] ?? [`${name.toUpperCase()}_`],
  );
}

const CLIS: Record<string, Cli> = {
  claude,
  'claude-mimo': { ...claude, prefixes: () => ['ANTHROPIC_', 'CLAUDE_', 'MIMO_', 'XIAOMI_'] },
  codex: {
    state: ['$CODEX_HOME'],
    settings: ['$CODEX_HOME/config.toml', '$CODEX_HOME/hooks.json', '/etc/codex/config.toml'],
    logins: ['$CODEX_HOME/auth.json'],
    prefixes: () => ['OPENAI_', 'CODEX_'],
    namesKey: /^[^#\n]*\b(?:env_key|env_http_headers\b[^\n]*?)\s*=\s*["'](\w+)/gm,
    clouds: { aws: /^\s*model_provider\s*=\s*["']amazon-bedrock/m },
  },
  gemini: {
    state: ['$GEMINI_CLI_HOME/.gemini'],
    settings: ['$GEMINI_CLI_HOME/.gemini/settings.json', '$GEMINI_CLI_HOME/.gemini/.env'],
    projectSettings: ['.gemini/settings.json'],
    logins: ['$GEMINI_CLI_HOME/.gemini/oauth_creds.json', '$GEMINI_CLI_HOME/.gemini/.env'],
    prefixes: () => ['GEMINI_', 'GOOGLE_API_KEY'],
    clouds: { google: new RegExp(`${switchedOn('GOOGLE_GENAI_USE_VERTEXAI').source}|"vertex-ai"`, 'i') },
  },
  opencode: {
    state: [...inXdgFolders('opencode'), '$XDG_DATA_HOME/opentui'],
    settings: [
      ...['config.json', 'opencode.json', 'opencode.jsonc'].map((name) => `$XDG_CONFIG_HOME/opencode/${name}`),
      '$OPENCODE_CONFIG',
    ],
    projectSettings: ['opencode.json', 'opencode.jsonc', '.opencode/opencode.json', '.opencode/opencode.jsonc'],
    logins: ['$XDG_DATA_HOME/opencode/auth.json'],
    prefixes: (setup) => ['OPENCODE_', ...opencodePrefixes(setup)],
    namesKey: /"(?:apiKey"\s*:\s*"\{env:|env"\s*:\s*\[\s*")(\w+)/g,
    clouds: {
      aws: /model"\s*:\s*"amazon-bedrock\//,
      google: /model"\s*:\s*"google-vertex/,
      azure: /model"\s*:\s*"azure/,
    },
  },
  deepseek: {
    state: ['~/.codewhale', '~/.deepseek'],
    settings: ['~/.codewhale/config.toml', '~/.deepseek/config.toml'],
    logins: [],
    prefixes: () => ['DEEPSEEK_', 'CODEWHALE_'],
  },
};

const textOf = (path: string) => orElse('', () => readFileSync(path, 'utf8'));

export const loginsOfAgents = (env: Environment) => Object.values(CLIS).flatMap(({ logins }) => expand(logins, env));

/** `env` holds the agent's own variables. `userDir` is the user's checkout, whose settings no agent can change. */
export function needsOf(agent: AgentSettings, env: Environment, userDir: string): Needs {
  const cli = CLIS[agent.kind];
  // A custom agent may well be a script around one of the CLIs, so it finds all their logins.
  if (!cli)
    return { state: [], stateFiles: [], settings: [], othersLogins: [], clouds: [], isOwnVariable: () => false };
  const settings = expand(cli.settings, env);
  const files = [...settings, ...(cli.projectSettings ?? []).map((path) => `${userDir}/${path}`)];
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const written = [...files.map(textOf), ...variables].join('\n');
  // The agent's model replaces that of the settings.
  const setup = agent.model ? `${written.replaceAll('"model"', '')}\n"model": "${agent.model}"` : written;
  const prefixes = cli.prefixes(setup);
  const named = cli.namesKey ? [...setup.matchAll(cli.namesKey)].map(([, name]) => name) : [];
  const own = expand(cli.logins, env);
  return {
    state: expand(cli.state, env),
    stateFiles: expand(cli.stateFiles ?? [], env),
    settings,
    othersLogins: loginsOfAgents(env).filter((path) => !own.includes(path)),
    clouds: (['aws', 'google', 'azure'] as const).filter((cloud) => cli.clouds?.[cloud]?.test(setup)),
    isOwnVariable: (name) => named.includes(name) || prefixes.some((prefix) => name.startsWith(prefix)),
  };
}
