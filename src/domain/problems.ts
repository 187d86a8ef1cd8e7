/** Something that a person must put right: what happened, and what to do about it. */
export interface Problem {
  cause: string;
  fix: string;
}

/** Bad usage, config, input or surroundings. Retrying cannot help, and no stack trace is shown. */
export class UserError extends Error {
  override readonly name = 'UserError';
  readonly problems: Problem[];

  constructor(...problems: Problem[]) {
    super(problems.map(({ cause, fix }) => `${cause} ${fix}`).join('\n'));
    this.problems = problems;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}
