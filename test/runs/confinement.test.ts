import { existsSync, mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { needsOf } from '../../src/adapters/agents/needs.js';
import { accessTo, realPath } from '../../src/adapters/sandbox/rules.js';
import { readConfig } from '../../src/config/config-file.js';
import { sandboxSettings } from '../../src/config/sandbox.js';
import { confinementOf } from '../../src/runs/confinement.js';

function userWith(files = {}) {
  const HOME = mkdtempSync(join(process.env.AUTORESEARCH_TEST_ROOT, 'user-'));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(HOME, path)), { recursive: true });
    writeFileSync(join(HOME, path), text);
  }
  return HOME;
}

/** The job of an agent of this `kind`, or of a gate. Paths are from the user's home. */
function jobOf({ kind, model = null, files, HOME = userWith(files), project = 'shop', given = [], ...more } = {}) {
  const at = (path) => join(HOME, path);
  const variables = Object.entries(more.env ?? {}).map(([name, value]) => [name, value.replace(/^~/, HOME)]);
  const usersEnv = { HOME, PATH: '/nowhere', ...Object.fromEntries(variables) };
  const { layout, env } = confinementOf({
    settings: { mode: more.mode ?? 'guard', write: (more.write ?? []).map(at), passEnv: more.passEnv ?? [] },
    ...{ homeDir: at('state'), runDir: at('state/runs/1'), own: [at('state/runs/1/work')] },
    ...{ checkout: at(project), repository: [], env: usersEnv, usersEnv },
    agent: kind && { ...needsOf({ name: kind, kind, model }, usersEnv, at(project)), given },
  });
  return { env, access: (...paths) => paths.map((path) => accessTo(realPath(at(path)), layout)) };
}

describe("an agent's variables", () => {
  const SECRETS =
    `ANTHROPIC_API_KEY CLAUDE_CODE_OAUTH_TOKEN OPENAI_API_KEY GEMINI_API_KEY GOOGLE_API_KEY DEEPSEEK_API_KEY
    OPENROUTER_API_KEY AWS_SECRET_ACCESS_KEY AWS_BEARER_TOKEN_BEDROCK AZURE_CLIENT_SECRET GOOGLE_APPLICATION_CREDENTIALS
    CORP_KEY STRIPE_SECRET_KEY`.split(/\s+/);
  const secrets = Object.fromEntries(SECRETS.map((name, index) => [name, `made-up-value-${index}`]));
  const CLAUDE = ['ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN'];
  const AWS = ['AWS_SECRET_ACCESS_KEY', 'AWS_BEARER_TOKEN_BEDROCK'];
  const GOOGLE = ['GOOGLE_API_KEY', 'GOOGLE_APPLICATION_CREDENTIALS'];
  const opencode = (config) => ({ '.config/opencode/opencode.json': JSON.stringify(config) });
  const CLOUDS = ['.aws', '.config/gcloud', '.azure'];

  test.for([
    [{ kind: 'claude' }, CLAUDE],
    [{ kind: 'claude', env: { CLAUDE_CODE_USE_BEDROCK: '0' } }, CLAUDE],
    [{ kind: 'claude', env: { CLAUDE_CODE_USE_BEDROCK: '1' } }, [...CLAUDE, ...AWS], '.aws'],
    [
      { kind: 'claude', files: { '.claude/settings.json': '{"env": {"CLAUDE_CODE_USE_VERTEX": "1"}}' } },
      [...CLAUDE, ...GOOGLE],
      '.config/gcloud',
    ],
    [{ kind: 'codex' }, ['OPENAI_API_KEY']],
    [
      { kind: 'codex', files: { '.codex/config.toml': 'env_key = "CORP_KEY"\n# env_key = "STRIPE_SECRET_KEY"' } },
      ['OPENAI_API_KEY', 'CORP_KEY'],
    ],
    [{ kind: 'gemini' }, ['GEMINI_API_KEY', 'GOOGLE_API_KEY']],
    [{ kind: 'gemini', env: { GOOGLE_GENAI_USE_VERTEXAI: 'true' } }, ['GEMINI_API_KEY', ...GOOGLE], '.config/gcloud'],
    [{ kind: 'deepseek' }, ['DEEPSEEK_API_KEY']],
    [{ kind: 'opencode', model: 'openai/gpt', files: opencode({ model: 'anthropic/opus' }) }, ['OPENAI_API_KEY']],
    [{ kind: 'opencode', model: 'openrouter/anthropic/opus' }, ['OPENROUTER_API_KEY']],
    [{ kind: 'opencode', model: 'amazon-bedrock/opus' }, AWS, '.aws'],
    [
      { kind: 'opencode', files: opencode({ model: 'x1/m', provider: { x1: { apiKey: '{env:CORP_KEY}' } } }) },
      ['CORP_KEY'],
    ],
    [{ kind: 'custom' }, []],
    [{ kind: 'custom', passEnv: ['STRIPE_SECRET_KEY'], given: ['CORP_KEY'] }, ['CORP_KEY', 'STRIPE_SECRET_KEY']],
  ])("%j has only its provider's secrets and cloud", ([job, expected, cloud]) => {
    const { env, access } = jobOf({ ...job, env: { ...secrets, ...job.env } });
    expect(SECRETS.filter((name) => name in env).sort()).toEqual(expected.toSorted());
    expect(access(...CLOUDS)).toEqual(CLOUDS.map((each) => (each === cloud ? 'write' : 'none')));
  });

  test('lose a secret under any name, and keep what git and the network need', () => {
    const kept = {
      LANG: 'C',
      HTTPS_PROXY: 'http://me:made-up-pass-1@proxy.test',
      GIT_CONFIG_KEY_0: 'http.extraHeader',
    };
    const lost = {
      MYSQL_PWD: 'short',
      SLACK_WEBHOOK_URL: 'https://hooks.test/a',
      NPM_TOKEN: 'made-up-value-1',
      COPY: 'made-up-value-1',
      DB: 'postgres://me:made-up-pass-2@db.test/x',
    };
    const { env } = jobOf({
      kind: 'custom',
      env: { ...kept, ...lost, SSH_AUTH_SOCK: '~/a', GIT_CONFIG_VALUE_0: 'Basic x' },
    });
    expect(env).toMatchObject({ ...kept, GIT_CONFIG_VALUE_0: '' });
    expect([...Object.keys(lost), 'SSH_AUTH_SOCK'].filter((name) => name in env)).toEqual([]);
  });

  test("a gate's are whole under guard, and under strict hold only the secrets in passEnv", () => {
    const secretsOf = (job) => SECRETS.filter((name) => name in jobOf({ env: secrets, ...job }).env);
    expect([secretsOf({}), secretsOf({ mode: 'strict', passEnv: ['CORP_KEY'] })]).toEqual([SECRETS, ['CORP_KEY']]);
  });
});

describe('paths', () => {
  test("an agent has its own login and state, but not another's, and cannot change its settings", () => {
    const paths = ['.claude/.credentials.json', '.claude/settings.json', '.codex/auth.json', '.gitconfig', 'notes'];
    expect(jobOf({ kind: 'claude' }).access(...paths)).toEqual(['write', 'read', 'none', 'read', 'write']);
    expect(jobOf({ kind: 'claude', mode: 'strict' }).access(...paths)).toEqual([
      'write',
      'read',
      'none',
      'read',
      'read',
    ]);
    expect(jobOf({ mode: 'strict' }).access(...paths)).toEqual(['none', 'read', 'none', 'read', 'read']);
  });

  test('a key is hidden where a link or a variable leads, unless that variable is passed', () => {
    const HOME = userWith({ 'dotfiles/key': '', '.ssh/config': '' });
    symlinkSync('../dotfiles/key', join(HOME, '.ssh/id'));
    symlinkSync(HOME, join(HOME, '.ssh/home'));
    const job = { kind: 'custom', HOME, env: { SSH_AUTH_SOCK: '~/agent', KUBECONFIG: '~/kube' } };
    const paths = ['dotfiles/key', 'agent', 'kube', 'dotfiles'];
    expect(jobOf(job).access(...paths)).toEqual(['none', 'none', 'none', 'write']);
    expect(jobOf({ ...job, passEnv: ['SSH_AUTH_SOCK'] }).access(...paths)).toEqual(['none', 'write', 'none', 'write']);
  });

  test("`write` opens what it names, but never the whole checkout or the product's home", () => {
    const { access } = jobOf({ mode: 'strict', write: ['', 'shop', 'shop/data', 'state/open', '.aws'] });
    const paths = ['notes', 'shop', 'shop/data', 'state/open', '.aws', '.ssh'];
    expect(access(...paths)).toEqual(['write', 'read', 'write', 'none', 'write', 'none']);
  });

  test("a cache or a temporary folder in the user's checkout is given up, and one elsewhere is made", () => {
    const HOME = userWith();
    const variables = { TMPDIR: '~/shop/tmp', npm_config_cache: '~/shop/.npm', UV_CACHE_DIR: '~/uv' };
    const { env, access } = jobOf({ mode: 'strict', HOME, env: variables });
    expect(Object.keys(variables).filter((name) => name in env)).toEqual(['UV_CACHE_DIR']);
    expect([...access('shop/tmp', 'uv'), existsSync(join(HOME, 'uv'))]).toEqual(['read', 'write', true]);
  });

  test("a cache variable cannot open the user's whole home, nor /dev a checkout under it", () => {
    expect(jobOf({ mode: 'strict', env: { TMPDIR: '~', X_CACHE: '~/' } }).access('notes')).toEqual(['read']);
    const HOME = '/dev/null/user';
    expect(jobOf({ mode: 'strict', HOME }).access('../other', 'notes', 'shop')).toEqual(['write', 'read', 'read']);
  });

  test("a checkout in the product's home can be read, but the two cannot be one folder", () => {
    expect(jobOf({ project: 'state/clone' }).access('state/clone/a', 'state/key')).toEqual(['read', 'none']);
    expect(() => jobOf({ project: 'state' })).toThrow(/AUTORESEARCH_HOME to a folder of its own/);
  });

  test("where the user's home is the checkout, an agent still has its state", () => {
    const { access } = jobOf({ kind: 'codex', project: '' });
    expect(access('.bashrc', '.codex/sessions', 'state/key', 'state/runs/1/work')).toEqual([
      'read',
      'write',
      'none',
      'write',
    ]);
  });
});

describe('the config', () => {
  const read = (text) => {
    const projectDir = userWith({ '.autoresearch/config.yaml': text });
    const { config, problems } = readConfig(projectDir);
    return { projectDir, problems, settings: sandboxSettings(config, { projectDir, env: { HOME: '/people/me' } }) };
  };

  test('takes a mode, or a mapping whose paths start at the home or the project', () => {
    expect(['', 'sandbox: off', 'sandbox: Strict'].map((text) => read(text).settings.mode)).toEqual([
      'guard',
      'off',
      'strict',
    ]);
    const { settings, projectDir } = read(
      'sandbox: { mode: strict, write: [~/models, data, /srv] }\npassEnv: NPM_TOKEN',
    );
    const write = ['/people/me/models', join(projectDir, 'data'), '/srv'];
    expect(settings).toEqual({ mode: 'strict', write, passEnv: ['NPM_TOKEN'] });
  });

  test.for([
    ['sandbox: false', /sandbox cannot be false.*guard, strict, off, or a mapping/],
    ['sandbox: { mode: stric }', /sandbox\.mode cannot be "stric".*one of guard, strict, off/],
    ['sandbox: { writes: [a] }', /unknown key "sandbox\.writes".*Did you mean "write"/],
    ['sandbox: { passEnv: [A] }', /It belongs at the top level/],
    ['sandbox: { write: [$HOME/a] }', /a plain path/],
    ['passEnv: ["AWS_*"]', /a variable's name/],
  ])('refuses %s', ([text, expected]) => {
    expect(read(text).problems.map(({ cause, fix }) => `${cause} ${fix}`)).toEqual([expect.stringMatching(expected)]);
  });
});
