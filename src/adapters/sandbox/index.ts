import { spawn } from 'node:child_process';
import { delimiter, isAbsolute, join } from 'node:path';
import which from 'which';
import { UserError } from '../../domain/text/problems.js';
import { oneLine } from '../../domain/text/text.js';
import type { Environment } from '../../system/environment.js';
import { packagePath } from '../../system/package-path.js';
import type { Wrapped } from '../jobs/job.js';
import { bubblewrap } from './bubblewrap.js';
import { type Layout, layOut } from './rules.js';
import { seatbelt } from './seatbelt.js';

export interface Sandbox {
  name: string;
  wrap(layout: Layout, cwd: string, env: Environment): Wrapped;
}

const SYSTEM =
  process.platform === 'darwin'
    ? {
        name: 'Seatbelt',
        program: 'sandbox-exec',
        wrap: seatbelt,
        toInstall: 'Put /usr/bin on PATH',
        toAllow: 'Run autoresearch outside any other sandbox',
      }
    : {
        name: 'bubblewrap',
        program: 'bwrap',
        wrap: bubblewrap,
        toInstall: 'Install bubblewrap (`sudo apt install bubblewrap`, or with dnf or pacman)',
        toAllow: 'Let bubblewrap make user namespaces (docs/sandbox.md says how, for Ubuntu and Docker)',
      };
const LONGEST_TRIAL_MS = 30_000;

/** The programs that this process has seen confine a command. */
const working = new Set<string>();

function refusal(why: string, fix: string): UserError {
  return new UserError({
    cause: `No sandbox can start: ${why}.`,
    fix: `${fix}, or set \`sandbox: off\` in .autoresearch/config.yaml to run agents and gates with all your rights.`,
  });
}

/** Why a command cannot run in it, or null. */
function faultOf(sandbox: Sandbox): Promise<string | null> {
  const { wrapper, env } = sandbox.wrap(layOut('read', [{ path: packagePath('docs'), access: 'none' }]), '/', {});
  const [program = '', ...args] = wrapper?.argv ?? [];
  return new Promise((resolve) => {
    let said = '';
    const child = spawn(program, [...args, '/bin/sh', '-c', ':'], {
      env,
      stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
      timeout: LONGEST_TRIAL_MS,
    });
    child.stderr?.on('data', (text) => {
      said += text;
    });
    child.once('error', ({ message }) => resolve(message));
    child.once('close', (code, signal) => resolve(code === 0 ? null : said || `it ended with ${code ?? signal}`));
  });
}

/** This system's sandbox, once a real call has shown that it works. `env` is the user's, never a job's. */
export async function openSandbox(env: Environment): Promise<Sandbox> {
  const { name, program: wanted, wrap, toInstall, toAllow } = SYSTEM;
  // A relative entry would lead into a checkout.
  const candidates = (env.PATH ?? '').split(delimiter).filter(isAbsolute);
  const program = candidates.map((dir) => join(dir, wanted)).find((path) => which.sync(path, { nothrow: true }));
  if (!program) throw refusal(`${wanted} is not on PATH`, toInstall);
  const sandbox: Sandbox = { name, wrap: (...job) => wrap(program, ...job) };
  const fault = working.has(program) ? null : await faultOf(sandbox);
  if (fault) throw refusal(`${program} fails with "${oneLine(fault, 300)}"`, toAllow);
  working.add(program);
  return sandbox;
}
