// direnv and mise give a folder its variables and tools by its path, which a run's checkouts do not share.
import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import which from 'which';
import * as z from 'zod';
import { upFrom } from '../domain/text/folders.js';
import { UserError } from '../domain/text/problems.js';
import { oneLine } from '../domain/text/text.js';
import type { Environment } from '../system/environment.js';
import { parseJson } from '../system/json.js';
import { runScript } from '../system/shell-pool.js';

const MISE_ENDINGS = ['.toml', '.local.toml', '/config.toml', '/config.local.toml', '/conf.d'];
const LOADERS = [
  {
    command: ['mise', 'env', '--json'],
    files: [
      ...['mise', '.mise', '.config/mise'].flatMap((name) => MISE_ENDINGS.map((end) => name + end)),
      '.tool-versions',
    ],
    fix: 'Run `mise trust` and `mise install` there.',
  },
  { command: ['direnv', 'export', 'json'], files: ['.envrc'], fix: 'Run `direnv allow` there, or `direnv deny`.' },
];
const LONGEST_MS = 5 * 60_000;
/** With these, a shell's hook would take the variables away again on finding itself in another folder. */
const LOADER_STATE = /^(DIRENV_(DIR|FILE|DIFF|WATCHES)|__MISE_\w+)$/;
/** Null unsets a variable. */
const Changes = z.record(z.string(), z.string().nullable());

/** The environment as it is in a shell in the user's `dir`, also for a run that is started from elsewhere. */
export async function withFolderEnv(given: Environment, dir: string): Promise<Environment> {
  let env = given;
  for (const { command, files, fix } of LOADERS) {
    const [tool = ''] = command;
    const isUsed = upFrom(dir).some((folder) => files.some((file) => existsSync(join('/', folder, file))));
    if (!isUsed || !which.sync(tool, { path: env.PATH, nothrow: true })) continue;
    const { code, stdout, stderr } = await runScript({ dir, env, commands: [command], timeoutMs: LONGEST_MS });
    const changes = code === 0 ? parseJson(Changes, stdout.toString() || '{}') : null;
    if (!changes) {
      const ending = code === 0 ? 'it printed something other than JSON.' : `it ended with ${code ?? 'no exit code'}.`;
      const why = oneLine(stripVTControlCharacters(stderr.toString()), 400) || ending;
      throw new UserError({ cause: `${tool} cannot load the environment of ${dir}: ${why}`, fix });
    }
    const all = Object.entries({ ...env, ...changes });
    env = Object.fromEntries(all.flatMap(([name, value]) => (value === null ? [] : [[name, value]])));
  }
  return Object.fromEntries(Object.entries(env).filter(([name]) => !LOADER_STATE.test(name)));
}

/** Has both tools trust the checkout `dir`, for a command that calls them, and changes none of the user's files. */
export function trustVariables(dir: string, scratchDir: string, env: Environment): Environment {
  const mise = { MISE_TRUSTED_CONFIG_PATHS: [env.MISE_TRUSTED_CONFIG_PATHS ?? [], dir].flat().join(':') };
  if (!existsSync(join(dir, '.envrc'))) return mise;
  const own = join(scratchDir, 'direnv');
  const users = env.DIRENV_CONFIG ?? join(env.XDG_CONFIG_HOME ?? join(env.HOME ?? '/', '.config'), 'direnv');
  if (mkdirSync(own, { recursive: true })) {
    writeFileSync(join(own, 'direnv.toml'), `[whitelist]\nprefix = [${JSON.stringify(dir)}]\n`);
    const names = existsSync(users) ? readdirSync(users).filter((name) => !name.endsWith('.toml')) : [];
    for (const name of names) symlinkSync(join(users, name), join(own, name));
  }
  return { ...mise, DIRENV_CONFIG: own };
}
