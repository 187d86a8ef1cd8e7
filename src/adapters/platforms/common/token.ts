import { UserError } from '../../../domain/text/problems.js';

/** fetch would refuse a value that cannot be a header with an error that quotes it, and that looks like an outage. */
export function checkedToken(token: string, service: string, fix: string): string {
  if (/^[!-~]+$/.test(token)) return token;
  throw new UserError({ cause: `The ${service} token has a space or another stray character.`, fix });
}
