import { execa } from 'execa';
import { UserError } from '../../domain/problems.js';

type Environment = Record<string, string>;

export interface GitOptions {
  input?: string;
  env?: Environment;
  /** Keeps the output's final newline, for file contents. */
  raw?: boolean;
}

/** Set when a git hook or alias calls us; inherited, they would point every command at the user's own index. */
const REPOSITORY_VARIABLE = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|NAMESPACE)$/;
const QUIET = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.quotePath=false',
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
  async attempt(args: string[], options: GitOptions = {}) {
    const result = await execa('git', [...[...QUIET, ...this.config].flatMap((item) => ['-c', item]), ...args], {
      cwd: this.dir,
      env: { ...withoutRepositoryVariables(this.env), LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0', ...options.env },
      extendEnv: false,
      ...(options.input === undefined ? { stdin: 'ignore' } : { input: options.input }),
      stripFinalNewline: !options.raw,
      timeout: LONGEST_COMMAND_MS,
      maxBuffer: 2 ** 28,
      reject: false,
    });
    if (result.code === 'ENOENT') {
      throw new UserError({
        cause: `git cannot run in ${this.dir}.`,
        fix: 'Check that the folder exists and that git is on PATH.',
      });
    }
    return { ok: !result.failed, stdout: result.stdout, stderr: result.stderr || (result.shortMessage ?? '') };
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
