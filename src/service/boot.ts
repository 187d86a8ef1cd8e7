// Starting the service after a reboot.
import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { quote } from 'shlex';
import { digest } from '../system/digest.js';
import type { Environment } from '../system/environment.js';
import { readRecord, writeAtomically } from '../system/files.js';
import { explainWriteFailure, type Home, homeDir, openHome } from '../system/home.js';
import { serviceStatus } from './control.js';
import { clusterVariables, outsideEndpoint } from './endpoint.js';
import { idleLimitMs } from './idle.js';
import { connect } from './index.js';
import { log } from './log.js';
import { servicePath } from './records.js';
import { launchdAgent, systemdUnit } from './units.js';
import { PROGRAM } from './watcher.js';
import { serviceVariables } from './worker-process.js';

export interface Installation {
  /** The systemd unit or launchd agent. */
  file: string;
  /** What the user must know, or still do, for it to take effect. */
  advice: string;
}

/** The installing shell's settings. A key may be among them, so they are kept in the home and not in the unit. */
const settingsFile = (dir: string) => servicePath({ dir }, 'boot.json');

function settingsIn(env: Environment): Environment {
  // A session's temporary folder may not be there after a reboot.
  const { TMPDIR: _, ...kept } = serviceVariables(env);
  const binary = env.AUTORESEARCH_TEMPORAL_BIN;
  const named = binary && { AUTORESEARCH_TEMPORAL_BIN: binary.includes('/') ? resolve(binary) : binary };
  return { ...kept, ...clusterVariables(env), ...named };
}

function systemdAdvice(dir: string): string {
  if (!existsSync('/run/systemd/system')) {
    const command = ['env', `AUTORESEARCH_HOME=${dir}`, ...PROGRAM, 'service', 'boot'].map(quote).join(' ');
    return `systemd does not run on this machine, so nothing will start the unit. Have your init system, or cron's @reboot, run:\n  ${command}`;
  }
  return existsSync(join('/var/lib/systemd/linger', userInfo().username))
    ? 'The service will start when the machine does.'
    : 'The service will start when you log in, and end with its agents when you log out. To have it run from boot on:\n  loginctl enable-linger';
}

/** Each home has its own. `link` is what `systemctl --user enable` would make, which needs a session to ask. */
function unitOf({ dir }: Home, env: Environment) {
  const [user, name] = [env.HOME || homedir(), `autoresearch-${digest(dir, 8)}`];
  if (process.platform === 'darwin') {
    return {
      file: join(user, 'Library/LaunchAgents', `${name}.plist`),
      link: null,
      text: () => launchdAgent(name, { dir, program: PROGRAM }),
      advice: () => 'The service will start when you log in.',
    };
  }
  const folder = resolve(env.XDG_CONFIG_HOME || join(user, '.config'), 'systemd/user');
  return {
    file: join(folder, `${name}.service`),
    link: join(folder, 'default.target.wants', `${name}.service`),
    text: () => systemdUnit({ dir, program: PROGRAM }),
    advice: () => systemdAdvice(dir),
  };
}

/** Only writes files, which the service manager reads when it next starts. Repeating it replaces them. */
export async function installService(home: Home, env: Environment): Promise<Installation> {
  // Settings that are wrong are refused now, and not at a boot that nobody watches.
  idleLimitMs(env);
  await outsideEndpoint(env);
  const { file, link, text, advice } = unitOf(home, env);
  const contents = text();
  try {
    mkdirSync(dirname(link ?? file), { recursive: true });
    writeAtomically(file, contents, 0o644);
    if (link) {
      rmSync(link, { force: true });
      symlinkSync(join('..', basename(file)), link);
    }
  } catch (error) {
    throw explainWriteFailure(error, dirname(file), link ? 'XDG_CONFIG_HOME' : 'HOME');
  }
  mkdirSync(servicePath(home, ''), { recursive: true, mode: 0o700 });
  writeAtomically(settingsFile(home.dir), JSON.stringify(settingsIn(env)));
  return { file, advice: advice() };
}

/** Gives the file that it has removed, if there was one. A service that runs goes on. */
export function uninstallService(home: Home, env: Environment): string | null {
  const { file, link } = unitOf(home, env);
  const wasThere = existsSync(file);
  for (const path of [link ?? file, file, settingsFile(home.dir)]) rmSync(path, { force: true });
  return wasThere ? file : null;
}

/** What the unit runs. */
export async function boot(given: Environment): Promise<void> {
  const dir = homeDir(given);
  const settings = readRecord<Environment>(settingsFile(dir));
  if (!settings) return log(`No service is installed for ${dir}. \`autoresearch service install\` does that.`);
  const env = { ...(given.TMPDIR && { TMPDIR: given.TMPDIR }), ...settings, AUTORESEARCH_HOME: dir };
  const home = openHome(env);
  // At a later login it may be running already, with newer settings than these.
  if (serviceStatus(home).running) return;
  await (await connect(home, env, { worker: true, onProgress: log })).close();
}
