import { type ExecFileException, execFile } from 'node:child_process';
import { UserError } from '../../domain/text/problems.js';
import type { Environment } from '../../system/environment.js';

export interface GitOptions {
  input?: string;
  env?: Environment;
  /** One character for each byte, and the final newline kept: for output that gives sizes in bytes. */
  bytes?: boolean;
}

/** Set when a git hook or alias calls us; inherited, they would point every command at the user's own index. */
const REPOSITORY_VARIABLE = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|NAMESPACE)$/;
const QUIET = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.quotePath=false',
  'diff.suppressBlankEmpty=false',
  'gc.auto=0',
  'maintenance.auto=false',
  'submodule.recurse=false',
];
const LONGEST_COMMAND_MS = 20 * 60_000;

export function withoutRepositoryVariables(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLE.test(name)));
}

/** git in one directory, with no hooks and no prompts. */
export class Git {
  constructor(
    readonly dir: string,
    readonly env: Environment,
    private readonly config: string[] = [],
  ) {}

  /** The exit code is the caller's to read. */
  attempt(args: string[], options: GitOptions = {}) {
    return this.spawn('git', this.withConfig(args), options);
  }

  /**
   * Several commands, stopping at the first that fails, with their output joined. Forking the worker costs
   * more than most git commands do, so one shell runs them; arguments reach it only as parameters.
   */
  runAll(...commands: string[][]): Promise<string> {
    return this.runAllWith({}, commands);
  }

  async runAllWith(options: GitOptions, commands: string[][]): Promise<string> {
    const all = commands.map((args) => this.withConfig(args));
    let position = 0;
    const script = all.map((args) => `git ${args.map(() => `"\${${++position}}"`).join(' ')}`).join(' && ');
    const { ok, stdout, stderr } = await this.spawn('/bin/sh', ['-c', script, 'git', ...all.flat()], options);
    if (!ok) throw new Error(`git failed in ${this.dir}: ${stderr}`);
    return stdout;
  }

  private withConfig(args: string[]): string[] {
    return [...[...QUIET, ...this.config].flatMap((item) => ['-c', item]), ...args];
  }

  /** Not through execa, whose streams cost a third as much again as a short git command. */
  private async spawn(program: string, args: string[], { env, input, bytes }: GitOptions) {
    const options = {
      cwd: this.dir,
      env: { ...withoutRepositoryVariables(this.env), LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0', ...env },
      encoding: bytes ? 'latin1' : 'utf8',
      timeout: LONGEST_COMMAND_MS,
      maxBuffer: 2 ** 28,
    } as const;
    const [error, stdout, stderr] = await new Promise<[ExecFileException | null, string, string]>((resolve) => {
      const { stdin } = execFile(program, args, options, (...result) => resolve(result));
      // A git that leaves without reading says why in its own words.
      stdin?.on('error', () => {}).end(input);
    });
    if (error?.code === 'ENOENT') {
      throw new UserError({
        cause: `git cannot run in ${this.dir}.`,
        fix: 'Check that the folder exists and that git is on PATH.',
      });
    }
    const ending = error ? `it ended with ${error.signal ?? error.code}` : '';
    return { ok: !error, stdout: bytes ? stdout : stdout.replace(/\r?\n$/, ''), stderr: stderr.trimEnd() || ending };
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
