/** Something that a person must put right: what happened, and what to do about it. */
export interface Problem {
  cause: string;
  fix: string;
}

/** Bad usage, config, input or surroundings. Retrying cannot help, and no stack trace is shown. */
export class UserError extends Error {
  override readonly name: string = 'UserError';
  readonly problems: Problem[];

  constructor(...problems: Problem[]) {
    super(problems.map(({ cause, fix }) => `${cause} ${fix}`).join('\n'));
    this.problems = problems;
  }
}

/** Something else must be settled first. It ends a run `blocked` rather than `failed`. */
export class Blocked extends UserError {
  override readonly name = 'Blocked';
}

/** A far-away service is down or has asked us to wait. */
export class TryLater extends Error {
  override readonly name = 'TryLater';

  constructor(
    message: string,
    readonly afterMs: number | null = null,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}

type Results<Checks extends (() => unknown)[]> = { [I in keyof Checks]: Awaited<ReturnType<Checks[I]>> };

/** Runs all the checks, and throws one `UserError` with every problem that they found. */
export async function allOrProblems<Checks extends (() => unknown)[]>(checks: [...Checks]): Promise<Results<Checks>>;
export async function allOrProblems(checks: (() => unknown)[]): Promise<unknown[]> {
  const results = await Promise.allSettled(checks.map(async (check) => check()));
  const errors = results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []));
  if (errors.length === 0) return results.map((result) => result.status === 'fulfilled' && result.value);
  const problems = errors.flatMap((error) => (error instanceof UserError ? error.problems : []));
  if (problems.length === 0) throw errors[0];
  throw new UserError(...new Map(problems.map((problem) => [problem.cause, problem])).values());
}
