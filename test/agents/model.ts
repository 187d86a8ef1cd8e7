import { mkdirSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { LLMock } from '@copilotkit/aimock';
import { onTestFinished } from 'vitest';

export const BIN = join(import.meta.dirname, 'node_modules/.bin');
export const TOKENS_PER_REPLY = 110;
const usage = {
  prompt_tokens: 100,
  completion_tokens: 10,
  input_tokens: 100,
  output_tokens: 10,
  promptTokenCount: 100,
  candidatesTokenCount: 10,
  totalTokenCount: 110,
};

export const say = (content) => ({ content, usage });
export const use = (name, input) => ({ toolCalls: [{ name, arguments: JSON.stringify(input) }], usage });
export const refuse = (status, error, retryAfter?) => ({ status, error, retryAfter });

/** How a model asks each CLI to write and to read a file. */
export const TOOLS = {
  claude: {
    write: (file_path, content) => use('Write', { file_path, content }),
    read: (file_path) => use('Read', { file_path }),
  },
  codex: {
    write: (path, content) => use('exec_command', { cmd: `cat > '${path}' <<'END'\n${content.trimEnd()}\nEND` }),
    read: (path) => use('exec_command', { cmd: `cat '${path}'` }),
  },
  gemini: {
    write: (file_path, content) => use('write_file', { file_path, content }),
    read: (file_path) => use('read_file', { file_path }),
  },
  opencode: {
    write: (filePath, content) => use('write', { filePath, content }),
    read: (filePath) => use('read', { filePath }),
  },
};

/** A model server for one test, which answers each request with `respond(request)`. */
export async function serveModel(respond, headers = {}) {
  if (Object.keys(networkInterfaces()).some((name) => name !== 'lo')) {
    throw new Error('Real agent CLIs run only where there is no network. Use `npm run test:agents`.');
  }
  const server = new LLMock({ port: 0 });
  server.on({ predicate: () => true }, respond);
  server.mount('/v1', {
    async handleRequest(_request, response) {
      for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
      return false;
    },
  });
  await server.start();
  onTestFinished(() => server.stop());
  return server.url;
}

function write(dir, name, content) {
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, name), content);
}

/** Points every CLI at `url` from an empty `home`, and returns the variables that they need. */
export function configureClis(home, url, trustedRepository) {
  const codex = `model = "codex-default"
model_provider = "mock"
[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "MOCK_API_KEY"
request_max_retries = 0
stream_max_retries = 1
[projects."${trustedRepository}"]
trust_level = "trusted"
`;
  write(join(home, '.codex'), 'config.toml', codex);
  const priced = { cost: { input: 1, output: 10 } };
  const mock = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
    models: { 'opencode-default': priced, chosen: priced },
  };
  // A user who allows everything must still get a review that cannot write.
  const permission = { edit: 'allow', bash: 'allow' };
  const opencode = { model: 'mock/opencode-default', provider: { mock }, permission, agent: { build: { permission } } };
  write(join(home, '.config/opencode'), 'opencode.json', JSON.stringify(opencode));
  const gemini = {
    security: { auth: { selectedType: 'gemini-api-key' } },
    model: { name: 'gemini-default' },
    general: { maxAttempts: 1 },
    privacy: { usageStatisticsEnabled: false },
  };
  write(join(home, '.gemini'), 'settings.json', JSON.stringify(gemini));
  // Codex refuses a home inside the temporary directory.
  mkdirSync(join(home, 'tmp'));
  return {
    HOME: home,
    TMPDIR: join(home, 'tmp'),
    PATH: `${BIN}:${process.env.PATH}`,
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: 'dummy',
    MOCK_API_KEY: 'dummy',
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: 'dummy',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    // OpenCode would otherwise retry for a minute to fetch its plugin package.
    npm_config_offline: 'true',
  };
}
