import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { adapterOf, findCommand } from '../adapters/agents/registry.js';
import { browserFix, findBrowser, isSnap } from '../adapters/browser/browser.js';
import { Git } from '../adapters/git/git.js';
import { type Forge, unsigned } from '../adapters/platforms/common/forge.js';
import { openSandbox } from '../adapters/sandbox/index.js';
import { readConfig } from '../config/config-file.js';
import type { Flags } from '../config/load.js';
import { withoutTrackerTokens } from '../config/secret-variables.js';
import type { Gates } from '../domain/evidence/gate.js';
import type { SandboxMode } from '../domain/run/sandbox.js';
import type { AgentSettings } from '../domain/run/settings.js';
import { upFrom } from '../domain/text/folders.js';
import { UserError } from '../domain/text/problems.js';
import { count, oneLine } from '../domain/text/text.js';
import { callerVenv } from '../project/environment.js';
import { withFolderEnv } from '../project/folder-env.js';
import { detectProject } from '../project/index.js';
import { missingTools } from '../project/tools.js';
import type { Place } from '../runs/project.js';
import { reachSource } from '../runs/source.js';
import { findBinary } from '../service/binary.js';
import { serviceStatus } from '../service/control.js';
import { connectToCluster, outsideEndpoint } from '../service/endpoint.js';
import { freeBytesIn } from '../system/disk.js';
import type { Environment } from '../system/environment.js';
import { openHome } from '../system/home.js';

/** A check says what it found, with a fix if that is a worry. It throws `UserError` if a run could not work. */
export interface Found {
  detail: string;
  worry?: string;
}

/** The first version that takes config from the environment, which is how a token reaches it. */
const OLDEST_GIT = [2, 31] as const;
const GIGABYTE = 2 ** 30;

export async function checkGit(env: Environment): Promise<Found> {
  const [version = '', major, minor] = /(\d+)\.(\d+)\S*/.exec(await new Git('/', env).run(['--version'])) ?? [];
  if (Number(major) * 1000 + Number(minor) >= OLDEST_GIT[0] * 1000 + OLDEST_GIT[1]) return { detail: version };
  throw new UserError({ cause: `git ${version} is too old.`, fix: `Install git ${OLDEST_GIT.join('.')} or later.` });
}

export async function checkServer(env: Environment): Promise<Found> {
  const outside = await outsideEndpoint(env);
  if (outside) {
    await (await connectToCluster(outside)).close();
    return { detail: `the cluster at ${outside.options.address} answers` };
  }
  const binary = await findBinary(env);
  if (!binary)
    return {
      detail: 'not installed yet',
      worry: 'The first run installs it. To do that now: autoresearch service start',
    };
  const { running, uiUrl } = serviceStatus(openHome(env));
  return { detail: `Temporal ${binary.version}, ${running ? `running (${uiUrl})` : 'starts when needed'}` };
}

export function checkDisk(env: Environment): Found {
  const { dir } = openHome(env);
  const bytes = freeBytesIn(dir);
  if (bytes === null) return { detail: `${dir} is on a file system that tells no size` };
  const free = bytes / GIGABYTE;
  const [detail, fix] = [
    `${free.toFixed(1)} GB free in ${dir}`,
    'Run `autoresearch clean`, free some space, or move AUTORESEARCH_HOME.',
  ];
  if (free < 0.2) throw new UserError({ cause: `Only ${detail}.`, fix });
  return free < 2 ? { detail, worry: fix } : { detail };
}

export async function checkSandbox(mode: SandboxMode, env: Environment): Promise<Found> {
  if (mode !== 'off') return { detail: `${mode}, with ${(await openSandbox(env)).name}; the network stays open` };
  return {
    detail: 'off, so agents and gates have all your rights',
    worry: 'Remove `sandbox: off` from .autoresearch/config.yaml before you leave it alone.',
  };
}

/** A custom agent is not started, since it may know no `--version` and go to work. */
export async function checkAgent(agent: AgentSettings, dir: string, env: Environment): Promise<Found> {
  const [program = '', ...args] = findCommand(agent, env, dir) ?? [];
  if (agent.kind === 'custom') return { detail: program };
  const options = {
    env: withoutTrackerTokens(env),
    extendEnv: false,
    stdin: 'ignore',
    timeout: 30_000,
    reject: false,
  } as const;
  const { failed, stdout, stderr, shortMessage } = await execa(program, [...args, '--version'], options);
  if (!failed) return { detail: `${oneLine(stdout, 60)}; its login shows at the first call` };
  throw new UserError({
    cause: `${program} does not start: ${oneLine(stderr || (shortMessage ?? ''), 200)}`,
    fix: adapterOf(agent.kind).install,
  });
}

async function unmetDemand(forge: Forge, git: Git, branch: string): Promise<string | undefined> {
  const { needsSignature = false, mayMerge = true } = (await forge.demandsOf?.(branch)) ?? {};
  if (!mayMerge) return `The token may not merge into ${branch}. Give it that right, or set merge: never.`;
  const isUnsigned = needsSignature && (await git.ask(['config', '--type=bool', 'commit.gpgSign'])) !== 'true';
  return isUnsigned ? new UserError(unsigned(branch)).message : undefined;
}

export async function checkTracker(dir: string, flags: Flags, env: Environment): Promise<Found> {
  const { source, tracker, forge, defaultBranch } = await reachSource(dir, null, flags, env);
  const listed = await tracker.survey(null).catch((error: unknown) => {
    if (source.hasForge && error instanceof UserError) return error;
    throw error;
  });
  if (listed instanceof UserError)
    return { detail: `${source.kind}, but a batch could not list its issues`, worry: listed.message };
  if (listed.unreadable.length > 0) throw new UserError(...listed.unreadable.map(({ problem }) => problem));
  const open = listed.issues.length;
  const detail = `${source.kind}${source.hasForge ? ` (${source.options.repository}), with access to push` : ''}; ${count(open, 'open issue')}`;
  if (forge && defaultBranch) return { detail, worry: await unmetDemand(forge, new Git(dir, env), defaultBranch) };
  return open > 0
    ? { detail }
    : { detail, worry: 'Write .autoresearch/issues/issue-001-<name>.md; `init` puts an example beside it.' };
}

/** What is wrong with the first of the config's `gates` that starts a script which is not in `dir`. */
function missingScript(gates: Gates, dir: string): string | undefined {
  const script = Object.values(gates)
    .map((command) => /^\s*(\.\/[\w./-]+)(\s|$)/.exec(command)?.[1])
    .find((path) => path && !existsSync(join(dir, path)));
  return script && `${script} does not exist. Correct the gate, unless set-up or the issue makes it.`;
}

/** The gates are looked for, not run. Their tools may come from direnv, mise or a virtual environment, as in a run. */
export async function checkGates({ top, folders }: Place, shellEnv: Environment): Promise<Found> {
  const env = await withFolderEnv(shellEnv, join(top, folders.work));
  const configDir = join(top, folders.config);
  const { config } = readConfig(configDir);
  const project = detectProject(top, env, [folders.work]);
  const gates = config.gates ?? project.gates;
  const detail = Object.entries(gates)
    .map(([name, command]) => `${name}: ${command}`)
    .join('; ');
  if (!detail)
    return {
      detail: 'none found',
      worry: 'Nothing but the review will check a change. Set gates in .autoresearch/config.yaml.',
    };
  const venv = callerVenv(top, upFrom(folders.work), env);
  const [missing, ...more] = missingTools(gates, [venv && join(venv, 'bin'), env.PATH].filter(Boolean).join(delimiter));
  if (!missing) return { detail, worry: missingScript(config.gates ?? {}, configDir) };
  const mayInstall = config.setup !== false && (config.setup ?? project.setup) && project.languages.includes('python');
  if (mayInstall) return { detail: missing.cause, worry: `Set-up may install it. If not: ${missing.fix}` };
  throw new UserError(missing, ...more);
}

export function checkBrowser(configured: string | undefined, env: Environment): Found {
  const browser = findBrowser(env, configured);
  if (!browser) return { detail: 'none, so a change that needs the UI gate would wait for you', worry: browserFix() };
  if (!isSnap(browser)) return { detail: browser };
  return { detail: `${browser} is a snap, which does not start in the sandbox`, worry: browserFix() };
}
