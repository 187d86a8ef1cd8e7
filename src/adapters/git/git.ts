import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { UserError } from '../../domain/text/problems.js';
import type { Environment } from '../../system/environment.js';
import { NOT_FOUND, runScript } from '../../system/shell-pool.js';

export interface GitOptions {
  input?: string;
  env?: Environment;
  /** One character for each byte, in and out, and the final newline kept: for sizes, and paths in any encoding. */
  bytes?: boolean;
  timeoutMs?: number;
  /** For reading the user's settings as they are. */
  unpinned?: boolean;
}

/** Set when a git hook or alias calls us; inherited, they would point every command at the user's own index. */
const REPOSITORY_VARIABLE =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|NAMESPACE|ATTR_SOURCE|CONFIG|DIFF_OPTS|\w+_PATHSPECS)$/;
/** Only plumbing is used, so these are all the user's settings that could act, or change an answer. */
const PINNED = [
  'core.hooksPath=/dev/null',
  ...['reference-transaction', 'post-index-change', 'pre-push'].map((event) => `hook.${event}.enabled=false`),
  'core.fsmonitor=false',
  'core.quotePath=false',
  'core.useReplaceRefs=false',
  'color.grep=false',
  'diff.suppressBlankEmpty=false',
  'i18n.commitEncoding=UTF-8',
  'push.pushOption=',
  'gc.auto=0',
  'maintenance.auto=false',
  'submodule.recurse=false',
];
const LONGEST_COMMAND_MS = 20 * 60_000;

export function withoutRepositoryVariables(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLE.test(name)));
}

/** The entries of output that was asked for with `-z`. */
export const entriesOf = (output: string) => output.split('\0').filter(Boolean);

/** Settings as variables, since anyone on the machine can read a command's arguments. */
export function asVariables(env: Environment, settings: [key: string, value: string][]): Environment {
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  const variables = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return { GIT_CONFIG_COUNT: String(first + settings.length), ...Object.fromEntries(variables) };
}

/** git in one directory, with no hooks and no prompts. */
export class Git {
  constructor(
    readonly dir: string,
    readonly env: Environment,
    private readonly config: string[] = [],
    /** Variables that name another git directory, index or work tree. */
    private readonly place: Environment = {},
  ) {}

  /** The same git, with more settings or in another place. */
  with({ dir = this.dir, config = [], place = {} }: { dir?: string; config?: string[]; place?: Environment }): Git {
    return new Git(dir, this.env, [...this.config, ...config], { ...this.place, ...place });
  }

  withEnv(env: Environment): Git {
    return new Git(this.dir, env, this.config, this.place);
  }

  /** The exit code is the caller's to read. */
  attempt(args: string[], options: GitOptions = {}) {
    return this.spawn([args], options);
  }

  /** Several commands, stopping at the first that fails, with their output joined. */
  runAll(...commands: string[][]): Promise<string> {
    return this.runAllWith({}, commands);
  }

  async runAllWith(options: GitOptions, commands: string[][]): Promise<string> {
    const { ok, stdout, stderr } = await this.spawn(commands, options);
    if (!ok) throw new Error(`git failed in ${this.dir}: ${stderr}`);
    return stdout;
  }

  private invocation({ env, unpinned }: GitOptions) {
    return {
      settings: (unpinned ? [] : [...PINNED, ...this.config]).flatMap((item) => ['-c', item]),
      env: { ...withoutRepositoryVariables(this.env), LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0', ...this.place, ...env },
    };
  }

  /** For output that may be too large to hold. */
  async *stream(args: string[], input: string): AsyncGenerator<Buffer> {
    const { settings, env } = this.invocation({});
    const child = spawn('git', [...settings, ...args], { cwd: this.dir, env, timeout: LONGEST_COMMAND_MS });
    const ending = new Promise((resolve) => child.once('close', resolve).once('error', resolve));
    const stderr = text(child.stderr).catch(String);
    // A write that fails shows in how git ends.
    child.stdin.on('error', () => {}).end(input);
    try {
      yield* child.stdout;
      const code = await ending;
      if (code !== 0) throw new Error(`git ${args[0]} failed in ${this.dir}: ${(await stderr) || code}`);
    } finally {
      child.kill();
    }
  }

  private async spawn(commands: string[][], options: GitOptions) {
    const { input = '', bytes, timeoutMs } = options;
    const { settings, env } = this.invocation(options);
    const { code, ...output } = await runScript({
      dir: this.dir,
      env,
      commands: commands.map((args) => ['git', ...settings, ...args]),
      input: bytes ? Buffer.from(input, 'latin1') : input,
      timeoutMs: timeoutMs ?? LONGEST_COMMAND_MS,
    });
    if (code === NOT_FOUND) {
      throw new UserError({
        cause: `git cannot run in ${this.dir}.`,
        fix: 'Check that the folder exists and that git is on PATH.',
      });
    }
    const stdout = bytes ? output.stdout.toString('latin1') : output.stdout.toString().replace(/\r?\n$/, '');
    const ending = code === 0 ? '' : `it ended with ${code ?? 'no exit code'}`;
    return { ok: code === 0, stdout, stderr: output.stderr.toString().trimEnd() || ending };
  }

  async run(args: string[], options?: GitOptions): Promise<string> {
    const { ok, stdout, stderr } = await this.attempt(args, options);
    if (!ok) throw new Error(`git ${args[0]} failed in ${this.dir}: ${stderr}`);
    return stdout;
  }

  /** The output, or null where git says no. */
  async ask(args: string[]): Promise<string | null> {
    const { ok, stdout } = await this.attempt(args);
    return ok ? stdout : null;
  }

  commitOf(name: string): Promise<string | null> {
    return this.ask(['rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`]);
  }

  treeOf(commit: string): Promise<string> {
    return this.run(['rev-parse', `${commit}^{tree}`]);
  }

  async isAncestor(older: string, newer: string): Promise<boolean> {
    return (await this.ask(['merge-base', '--is-ancestor', older, newer])) !== null;
  }

  async setRefs(refs: Record<string, string>): Promise<void> {
    const input = Object.entries(refs).map(([ref, commit]) => `update ${ref} ${commit}\n`);
    await this.run(['update-ref', '--stdin'], { input: input.join('') });
  }
}
