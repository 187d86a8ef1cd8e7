import { globMatcher } from '../../text/globs.js';

const CI = [
  '.github/workflows',
  '.github/actions',
  '.gitlab-ci.yml',
  '.gitlab/ci',
  '.circleci',
  '.buildkite',
  '.ci',
  '.gitea/workflows',
  '.forgejo/workflows',
  '.woodpecker{,.yml,.yaml}',
  '.travis.yml',
  '.drone.yml',
  'azure-pipelines.{yml,yaml}',
  'bitbucket-pipelines.yml',
  'Jenkinsfile',
];
/** Agent CLIs read these from any folder, so one agent could use them to instruct its reviewer. */
const AGENT_CONFIG = [
  '**/.{claude,codex,opencode,gemini,codewhale,deepseek,agents}',
  '**/.mcp.json',
  '**/opencode.{json,jsonc}',
  '**/{CLAUDE,CLAUDE.local,AGENTS,AGENTS.override,GEMINI}.md',
];

export const isAgentConfig = globMatcher(AGENT_CONFIG);

export function protectedMatcher(globs: { protect: string[]; allow: string[] }): (path: string) => boolean {
  const isProtected = globMatcher(['**/.autoresearch', ...CI, ...AGENT_CONFIG, ...globs.protect]);
  const isAllowed = globMatcher(globs.allow);
  return (path) => isProtected(path) && !isAllowed(path);
}

/** Whatever the owner has listed under `protect` or `allow`. */
export const isProtectedByDefault = protectedMatcher({ protect: [], allow: [] });

/** What runs write themselves. An agent that ticks an issue's boxes has made no change that anyone asked for. */
export const isRunRecord = globMatcher(['**/.autoresearch/issues', '**/.autoresearch/results.tsv']);
