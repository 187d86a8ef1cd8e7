// The credentials that the user's git settings hold.
import { spawnSync } from 'node:child_process';
import { credentialsIn, secretsOfField } from '../../domain/secrets/credentials.js';
import type { Environment } from '../../system/environment.js';
import { entriesOf, withoutRepositoryVariables } from './git.js';

const LONGEST_READ_MS = 10_000;

/** Looks in addresses, headers and settings such as `github.token`. For `insteadOf`, the address is in the setting's key. */
export function loginsOf(dir: string, env: Environment): string[] {
  const options = { cwd: dir, env: withoutRepositoryVariables(env), timeout: LONGEST_READ_MS, maxBuffer: 2 ** 28 };
  const { stdout } = spawnSync('git', ['config', '--list', '-z'], { ...options, encoding: 'utf8' });
  return entriesOf(stdout ?? '').flatMap((entry) => {
    const [key = '', ...lines] = entry.split('\n');
    const [name, value] = [key.slice(key.lastIndexOf('.') + 1), lines.join('\n')];
    return [...credentialsIn(key), ...credentialsIn(value), ...secretsOfField([name, value])];
  });
}
