import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { join as shellJoin } from 'shlex';
import which from 'which';
import { freePort } from '../../../../src/system/ports.js';
import { until } from '../../../support/owner.js';
import { pathWith, works } from '../../../support/tools.js';

const PATH = pathWith('gitea');
export const hasGitea = works('gitea --version', { PATH });
export const PASSWORD = 'only-for-tests';
const NOBODY = 65_534;

const settings = (dir, port) => `
WORK_PATH = ${dir}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${dir}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[git.config]
core.hooksPath = ${dir}/hooks
maintenance.auto = false
receive.autogc = false
[log]
LEVEL = Error
`;

/**
 * Most of Gitea's work in a test is starting itself for the hooks of a push. These start it only where it has something
 * to do: not for its own pushes, and not for `update`, which only guards refs/pull.
 */
function writeHooks(dir, program, config) {
  mkdirSync(join(dir, 'hooks'));
  for (const name of ['pre-receive', 'post-receive']) {
    const command = shellJoin([program, 'hook', `--config=${config}`, name]);
    const script = `#!/bin/sh\n[ "$GITEA_INTERNAL_PUSH" = true ] || exec ${command}\n`;
    writeFileSync(join(dir, 'hooks', name), script, { mode: 0o755 });
  }
}

/** A real Gitea on loopback, with the people of contracts/world.ts. The maintainer is its administrator. */
export async function startGitea() {
  const dir = mkdtempSync(join(tmpdir(), 'autoresearch-gitea-'));
  const port = await freePort();
  const [url, config] = [`http://127.0.0.1:${port}`, join(dir, 'app.ini')];
  writeFileSync(config, settings(dir, port));
  let program = which.sync('gitea', { path: PATH });
  // Gitea refuses to run as root, and another user may not be able to reach root's copy.
  const user = process.getuid() === 0 && { uid: NOBODY, gid: NOBODY };
  if (user) {
    copyFileSync(program, join(dir, 'gitea'));
    program = join(dir, 'gitea');
    for (const path of [dir, config]) chownSync(path, NOBODY, NOBODY);
  }
  writeHooks(dir, program, config);
  const env = {
    PATH: user ? '/usr/local/bin:/usr/bin:/bin' : process.env.PATH,
    HOME: dir,
    GOGC: '400',
    USER: user ? 'nobody' : process.env.USER,
  };
  const options = { cwd: dir, env, extendEnv: false, ...user };
  const run = (...args) => execa(program, ['--config', config, ...args], options);
  const account = (username) => ({ username, password: PASSWORD, email: `${username}@example.com` });
  await run('migrate');
  await run(
    'admin',
    'user',
    'create',
    '--admin',
    ...Object.entries(account('maintainer')).map(([name, value]) => `--${name}=${value}`),
  );
  const server = spawn(program, ['--config', config, 'web'], { ...options, stdio: 'ignore' });
  const exited = once(server, 'exit');
  await until(() =>
    fetch(`${url}/api/healthz`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );

  const tokens = {};
  const api = async (by, route, body) => {
    const [method, path] = route.split(' ');
    const isForm = body instanceof FormData;
    // Only a password can make a token.
    const authorization =
      path.endsWith('/tokens') || !tokens[by] ? `Basic ${btoa(`${by}:${PASSWORD}`)}` : `token ${tokens[by]}`;
    const headers = { authorization, ...(!isForm && { 'content-type': 'application/json' }) };
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers,
      body: isForm ? body : JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${route} answered ${response.status}: ${text}`);
    return text && JSON.parse(text);
  };
  const tokenFor = async (by, scopes) =>
    (await api(by, `POST /users/${by}/tokens`, { name: scopes.join(), scopes })).sha1;
  for (const name of ['maintainer', 'runner', 'reader', 'stranger']) {
    if (name !== 'maintainer')
      await api('maintainer', 'POST /admin/users', { ...account(name), must_change_password: false });
    tokens[name] = await tokenFor(name, name === 'runner' ? ['write:repository', 'write:issue', 'read:user'] : ['all']);
  }
  return {
    url,
    /** Where it keeps a repository. */
    dirOf: (path) => join(dir, 'data/gitea-repositories', `${path}.git`),
    api,
    tokens,
    tokenFor,
    async stop() {
      server.kill('SIGKILL');
      await exited;
      if (existsSync(dir)) rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
