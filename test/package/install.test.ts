import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { test as base, expect } from 'vitest';
import { isWide } from '../support/breadth.js';
import { newUser } from '../support/service.js';

const test = base.concurrent;
const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const AGENT = fileURLToPath(new URL('agent.mjs', import.meta.url));
const REACHES_THE_REGISTRY = /^(NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|(https?|no)_proxy)$/i;

const PROJECT = {
  'package.json': JSON.stringify({ name: 'adder', scripts: { test: 'node --test' } }),
  'add.js': 'module.exports = () => 0;\n',
  'add.test.js': "require('node:test')('adds', () => require('node:assert').equal(require('./add.js')(1, 2), 3));\n",
  '.autoresearch/issues/issue-010-add.md': '# Make add add\n\n- [ ] add(1, 2) is 3\n',
  '.autoresearch/config.yaml': JSON.stringify({
    agents: ['scripted'],
    customAgents: { scripted: { command: [process.execPath, AGENT] } },
  }),
};

async function npmSetting(name) {
  return (await execa('npm', ['config', 'get', name])).stdout;
}

/** Outside the checkout: a user, their project in `adder`, and this working tree as a repository in `source`. */
async function newMachine({ onTestFinished }) {
  const variables = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => REACHES_THE_REGISTRY.test(name))),
    PATH: process.env.PATH.split(':')
      .filter((folder) => !folder.includes('node_modules'))
      .join(':'),
    npm_config_registry: await npmSetting('registry'),
    npm_config_cache: await npmSetting('cache'),
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
  };
  const { dir, env } = newUser(variables, onTestFinished);
  const run = (command, args, cwd = '.') => execa(command, args, { cwd: join(dir, cwd), env, extendEnv: false });

  writeFileSync(join(dir, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
  for (const [path, text] of Object.entries(PROJECT)) {
    mkdirSync(dirname(join(dir, 'adder', path)), { recursive: true });
    writeFileSync(join(dir, 'adder', path), text);
  }
  const listed = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: ROOT });
  for (const path of listed.stdout.split('\0').filter((path) => path && existsSync(join(ROOT, path)))) {
    cpSync(join(ROOT, path), join(dir, 'source', path));
  }
  for (const repository of ['adder', 'source']) {
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Begin']]) await run('git', args, repository);
  }

  async function expectMainJob(command, ...before) {
    const { stdout } = await run(command, [...before, 'start', '10', '-p', 'adder', '--json']);
    expect(JSON.parse(stdout)).toMatchObject({ status: 'completed', branch: 'autoresearch/issue-010' });
    expect((await run('git', ['show', 'autoresearch/issue-010:add.js'], 'adder')).stdout).toContain('a + b');
  }
  return { dir, run, expectMainJob, gitUrl: `git+${pathToFileURL(join(dir, 'source'))}` };
}

test('a fresh clone runs the main job with npm start, taking paths from where npm was run', async (context) => {
  const { expectMainJob } = await newMachine(context);
  await expectMainJob('npm', '--silent', '--prefix', 'source', 'start', '--');
});

test('a packed tarball, installed globally, runs the main job', async (context) => {
  const { dir, run, expectMainJob } = await newMachine(context);
  const { stdout } = await run('npm', ['pack', '--silent', '--pack-destination', dir], 'source');
  await run('rm', ['-rf', 'source']);
  await run('npm', ['install', '--global', '--engine-strict', '--prefix', join(dir, 'global'), `./${stdout}`]);
  await expectMainJob(join(dir, 'global/bin/autoresearch'));
});

test('a git URL, installed as a dependency, runs the main job and can be imported', async (context) => {
  const { dir, run, expectMainJob, gitUrl } = await newMachine(context);
  writeFileSync(join(dir, 'package.json'), '{}');
  await run('npm', ['install', gitUrl]);
  await expectMainJob(join(dir, 'node_modules/.bin/autoresearch'));
  const importApi = "console.log(typeof (await import('autoresearch')).Autoresearch)";
  expect((await run('node', ['--input-type=module', '-e', importApi])).stdout).toBe('function');
});

test.runIf(isWide)('a git URL, packed and installed globally, runs the main job', async (context) => {
  const { dir, run, expectMainJob, gitUrl } = await newMachine(context);
  const { stdout } = await run('npm', ['pack', '--silent', gitUrl]);
  await run('npm', ['install', '--global', '--prefix', join(dir, 'global'), `./${stdout}`]);
  await expectMainJob(join(dir, 'global/bin/autoresearch'));
});
