import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { requirePrices } from '../../src/config/budget-gaps.js';
import { loadSettings } from '../../src/config/load.js';
import { configJsonSchema } from '../../src/config/schema.js';
import { folderWith } from '../adapters/platforms/local/project.js';
import { causesOf } from '../research/project.js';

const CONFIG = '.autoresearch/config.yaml';

/** PATH holds only empty stand-ins, which are looked for and never run. */
function load(config, { flags = {}, env = {}, files = {}, installed = ['claude', 'codex', 'node'] } = {}) {
  const bin = folderWith(Object.fromEntries(installed.map((name) => [name, ''])));
  for (const name of installed) chmodSync(join(bin, name), 0o755);
  const projectDir = folderWith({ ...(config === null ? {} : { [CONFIG]: config }), ...files });
  return { projectDir, ...loadSettings({ projectDir, flags, env: { PATH: bin, ...env } }) };
}

test.each([null, '', '# nothing\n', 'budget:\ngates:\n'])(
  'config %j gives the defaults and the installed agents',
  (config) => {
    expect(load(config)).toMatchObject({
      agents: [{ name: 'claude', kind: 'claude', command: null, model: null }, { name: 'codex' }],
      passingScore: 85,
      maxRounds: 42,
      maxConsecutiveFailures: 3,
      maxRetries: 5,
      gates: null,
      setup: null,
      hardGate: true,
      budget: { usd: 50, tokens: null, timeMs: null, uncountedCalls: 200, isDefault: true },
      timeouts: { agentMs: 1_800_000, idleMs: 600_000, gateMs: 900_000, retryMs: 1000, rateLimitMs: 60_000 },
    });
  },
);

test('flags and variables win over config, and an empty variable is unset', () => {
  const config =
    'agents: [claude]\nmaxRounds: 9\npassingScore: 70\nmaxRetries: 2\nbudget: { usd: 20, tokens: 5M }\ntimeouts: { agent: 1h }';
  const flags = {
    agents: 'codex, claude',
    maxRounds: '010',
    budgetUsd: '2.50',
    budgetTime: '1h30m',
    merge: undefined,
  };
  const settings = load(config, { flags, env: { PASSING_SCORE: '90', MAX_RETRIES: '', AGENT_TIMEOUT: '600' } });
  expect(settings).toMatchObject({
    agents: [{ name: 'codex' }, { name: 'claude' }],
    maxRounds: 10,
    passingScore: 90,
    maxRetries: 2,
    budget: { usd: 2.5, tokens: 5_000_000, timeMs: 5_400_000 },
    timeouts: { agentMs: 600_000 },
  });
});

test("a model comes from the agent's variable, then AGENT_MODEL, then config", () => {
  const config = 'agents: [my-own, codex]\ncustomAgents: { my-own: { command: node } }\nmodels: { codex: c }';
  const models = (env) => load(config, { env }).agents.map((agent) => agent.model);
  expect(models({})).toEqual([null, 'c']);
  expect(models({ AGENT_MODEL: 'b', AGENT_MODEL_MY_OWN: 'a' })).toEqual(['a', 'b']);
});

test("a custom agent's script is made absolute, and words that only match a folder are not", () => {
  const { projectDir, agents } = load(
    'agents: mine\ncustomAgents: { mine: { command: [node, agent.mjs, test, ., 3] } }',
    {
      files: { 'agent.mjs': '', 'test/a': '', node: '' },
    },
  );
  expect(agents[0]).toMatchObject({
    kind: 'custom',
    command: ['node', join(projectDir, 'agent.mjs'), 'test', '.', '3'],
  });
});

test.each([
  ['gates: {}', 'gates', {}],
  ['gates: { test: "true" }', 'gates', { test: 'true' }],
  ['setup: no', 'setup', false],
  ['setup: true', 'setup', null],
  ['copy: ./.env', 'copy', ['.env']],
  ['protect: [/migrations/]', 'protect', ['migrations/**']],
  ['maxRetries: 0', 'maxRetries', 0],
  ['merge: Never', 'merge', 'never'],
])('%s sets %s to %j', (config, key, value) => expect(load(config)[key]).toEqual(value));

test.each([
  ['\nbugdet: { usd: 1 }', /config\.yaml:2: unknown key "bugdet"\. Did you mean "budget"/],
  ['bugdet:', /unknown key "bugdet"/],
  ['budget:\n  usd: 1\n  tokns: 2', /:3: unknown key "budget\.tokns"\. Did you mean "tokens"/],
  ['customAgents: { mine: { comand: [node] } }', /Did you mean "command"/],
  ['budget:\nusd: 1', /belongs under "budget"/],
  ['agent: claude', /Did you mean "agents"/],
  ['gate: { test: npm test }', /Did you mean "gates"/],
  ['constructor:', /unknown key "constructor"/],
  ['gates: { lint: Off }', /gates\.lint cannot be "Off"/],
  ['customAgents: { mine: { command: [node], env: { A: } } }', /env\.A cannot be empty\. Use a text/],
  ['budget_usd: 1', /budget: \{ usd: … \}/],
  ['budget:\n  usd:', /:2: budget\.usd cannot be empty/],
  ['budget: { usd: "1,5" }', /budget\.usd cannot be "1,5"/],
  ['timeouts: { agent: 30 }', /timeouts\.agent cannot be 30\. Use a duration with its unit/],
  ['timeouts: { agent: 1h30 }', /with its unit/],
  ['timeouts: { gate: 0s }', /from 1ms to 24d/],
  ['maxRounds: 0', /a whole number, 1 or more/],
  ['gates: { test: true }', /gates\.test cannot be true\. Use a shell command/],
  ['gates: [npm test]', /Use a mapping such as/],
  ['copy:\n- a\n- a/../../b', /:3: copy\[1\] .*inside the project/],
  ['copy: [/etc/x]', /inside the project/],
  ['protect: [*.sql]', /:1: .*quotes/],
  ['plan: never\nplan: auto', /:2: .*Keep one/],
  ['budget:\n\tusd: 1', /Indent with spaces/],
  ['maxRounds:3', /the file cannot be "maxRounds:3"/],
  ['agents: []', /one or more agents/],
  ['agents: [cluade]', /:1: unknown agent "cluade"\. Did you mean "claude"\? Use one of claude, codex/],
  ['agents: [constructor]', /unknown agent/],
  ['models: { codx: a }', /unknown agent "codx"/],
  ['customAgents: { claude: { extends: claud } }', /:1: unknown agent "claud"\. Did you mean "claude"/],
  ['customAgents: { claude: { extends: claude, env: { URL: "${PROXY}" } } }', /:1: PROXY is not set/],
  ['agents: [claude, claude]', /named twice/],
  ['agents: [opencode]', /opencode is not installed.*npm/],
  ['agents: [mine]\ncustomAgents: { mine: { command: [./absent] } }', /:2: the agent mine cannot run "\.\/absent"/],
])('%j is refused with its place and fix', (config, message) => expect(() => load(config)).toThrow(message));

test.each([
  [' maxRounds: 3\nwebhook: https://example.com/secret\ncopy: [.env]', [/:2: /]],
  ['budget: { usd: 1 }}\nwebhook: https://example.com/secret', [/:1: /]],
  ['\n```yaml\n# Mine\nmaxRounds: 3\n```\n', [/:2: a Markdown code fence/]],
  ['gates:\n  a: b: c\n  d: e: f', [/:2: /, /:3: /]],
])('each slip in the syntax of %j is one problem, which does not quote the rest', (config, causes) => {
  const found = causesOf(() => load(config));
  expect(found).toEqual(causes.map((cause) => expect.stringMatching(cause)));
  expect(found.join()).not.toContain('secret');
});

test('a config saved as UTF-16 is read', () => {
  expect(load(Buffer.from('\ufeffmaxRounds: 7\r\n', 'utf16le')).maxRounds).toBe(7);
});

test('every problem is listed at once', () => {
  const input = { flags: { maxRounds: 'ten', agents: 'nobody', budgetTime: '5' }, env: { PASSING_SCORE: '101' } };
  const causes = [
    /^max-rounds/,
    /^--budget-time/,
    /PASSING_SCORE cannot be "101"/,
    /plan cannot/,
    /"extra"/,
    /"nobody"/,
  ];
  const problems = causes.map((cause) => expect.objectContaining({ cause: expect.stringMatching(cause) }));
  expect(() => load('plan: maybe\nextra: 1', input)).toThrow(expect.objectContaining({ name: 'UserError', problems }));
});

test.each([
  ['nothing', null, {}, false],
  ['a key alone', null, { ANTHROPIC_API_KEY: 'dummy' }, false],
  ['a model in a comment', null, { OPENCODE_CONFIG_CONTENT: '{\n// "model": "a/b"\n}' }, false],
  ['models.opencode', 'models: { opencode: a/b }', {}, true],
  [
    'a model in its config',
    null,
    { HOME: { '.config/opencode/opencode.jsonc': '{\n\t"model":"a/b", // mine\n}' } },
    true,
  ],
  ['its name', 'agents: [claude, opencode]', {}, true],
])('whether OpenCode is enrolled, given %s', (_, config, { HOME = {}, ...env }, isEnrolled) => {
  const { agents } = load(config, { env: { HOME: folderWith(HOME), ...env }, installed: ['claude', 'opencode'] });
  expect(agents.map(({ name }) => name)).toEqual(isEnrolled ? ['claude', 'opencode'] : ['claude']);
});

test('OpenCode alone, with no model, is not used unasked', () => {
  expect(() => load(null, { installed: ['opencode'] })).toThrow(/may send your code.*models\.opencode.*-a opencode/s);
});

test.each([
  ['models: { codex: mine }\nbudget: { usd: 5 }', /cannot limit codex.*price of mine.*--budget-tokens.*prices:/s],
  ['agents: [deepseek]\nbudget: { usd: 5 }', /cannot limit deepseek, whose command reports no usage/],
  ['models: { codex: mine }\nbudget: { usd: 5, tokens: 1M }', null],
  ['models: { codex: mine }\nbudget: { usd: 5 }\nprices: { mine: { input: 1, output: 2 } }', null],
  ['models: { codex: mine }', null],
  ['agents: [claude, codex, gemini]\nmodels: { claude: opus, gemini: auto }\nbudget: { usd: 5 }', null],
])('whether %j is refused for want of a price', (config, refusal) => {
  const installed = ['claude', 'codex', 'gemini', 'deepseek-tui'];
  const bin = folderWith({ 'deepseek-tui': '' });
  chmodSync(join(bin, 'deepseek-tui'), 0o755);
  const starting = expect(() => requirePrices(load(config, { installed }), { PATH: bin }));
  if (refusal) starting.toThrow(refusal);
  else starting.not.toThrow();
});

test('with no agent installed, it says how to install each', () => {
  expect(() => load(null, { installed: [] })).toThrow(/No agent is installed.*claude: .*codex: .*opencode: /s);
});

test('config.yml is read, and no other config file is passed over in silence', () => {
  const files = { '.autoresearch/config.yml': 'maxRounds: 2' };
  expect(load(null, { files }).maxRounds).toBe(2);
  expect(() => load('', { files })).toThrow(/Both .* exist/);
  expect(() => load(null, { files: { '.autoresearch/config.json': '{}' } })).toThrow(/Save it as config\.yaml/);
});

test('the schema converts to JSON Schema with a description of each key', () => {
  const { properties, additionalProperties } = JSON.parse(configJsonSchema());
  expect(additionalProperties).toBe(false);
  expect(properties.maxRounds).toMatchObject({ type: ['integer', 'string'], minimum: 1 });
  expect(Object.keys(properties).filter((key) => !properties[key].description)).toEqual([]);
});

const editorAccepts = new Ajv2020({ allowUnionTypes: true, validateFormats: false }).compile(
  JSON.parse(configJsonSchema()),
);

test.each([
  'budget: { usd: 2.5, tokens: 5M, time: 1h30m }',
  'budget: { usd: $20, tokens: 5_000_000 }',
  'agents: claude,codex\ncopy: .env\ntargetBranch: 2024',
  'customAgents: { a: { command: node agent.mjs }, b: { command: [node, 3] } }',
  'ui: { pages: /about, flows: { sum: [{ type: 5, into: "#a" }] } }',
])('an editor accepts %j, as the reader does', (config) => {
  expect(() => load(config)).not.toThrow();
  expect(editorAccepts(parse(config))).toBe(true);
});

test.each(['bugdet: {}', 'maxRounds: ten', 'maxRounds: 1.5', 'maxRounds: 0', 'timeouts: { agent: 30 }', 'copy: {}'])(
  'an editor refuses %j, as the reader does',
  (config) => {
    expect(() => load(config)).toThrow(/config\.yaml:1/);
    expect(editorAccepts(parse(config))).toBe(false);
  },
);

test('a config is read up to 64 KiB, and refused past it', () => {
  const config = (bytes) => 'maxRounds: 7\n#'.padEnd(bytes, 'x');
  expect(load(config(65_536)).maxRounds).toBe(7);
  expect(causesOf(() => load(config(65_537)))).toEqual([expect.stringMatching(/config\.yaml.*64 KiB/)]);
});
