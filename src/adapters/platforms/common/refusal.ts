import { type Problem, UserError } from '../../../domain/text/problems.js';

/** A service understood the request and said no. */
export class Refusal extends UserError {
  constructor(
    /** As in HTTP, or the code that a CLI prints. 200 for an error inside a reply that claims success. */
    readonly status: number,
    /** In the service's words. */
    readonly said: string,
    problem: Problem,
  ) {
    super(problem);
  }
}

/** For `catch`: null where the service refuses with one of these statuses. */
export function nullOn(...statuses: number[]): (error: unknown) => null {
  return (error) => {
    if (error instanceof Refusal && statuses.includes(error.status)) return null;
    throw error;
  };
}
