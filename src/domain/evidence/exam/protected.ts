import picomatch from 'picomatch';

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

/** Web frameworks name folders `(admin)` and `[...slug]`, which picomatch takes for a group and a set of characters. */
function readingsOf(glob: string): string[] {
  const pattern = glob.replace(/(?<![?*+@!\\])\(([^()|]*)\)/g, '\\($1\\)');
  return [pattern, pattern.replace(/(?<!\\)[[\]]/g, '\\$&')];
}

/** Globs are relative to the repository's root, and one that names a folder covers all that is in it. */
export function globMatcher(globs: string[]): (path: string) => boolean {
  const patterns = globs.map((glob) => glob.replace(/^\.?\/|\/+$/g, '')).filter(Boolean);
  const matches = picomatch(
    [...new Set(patterns.flatMap(readingsOf))].flatMap((pattern) => [pattern, `${pattern}/**`]),
    { dot: true, nonegate: true },
  );
  return (path) => matches(path);
}

export const isAgentConfig = globMatcher(AGENT_CONFIG);

export function protectedMatcher(globs: { protect: string[]; allow: string[] }): (path: string) => boolean {
  const isProtected = globMatcher(['.autoresearch', ...CI, ...AGENT_CONFIG, ...globs.protect]);
  const isAllowed = globMatcher(globs.allow);
  return (path) => isProtected(path) && !isAllowed(path);
}
