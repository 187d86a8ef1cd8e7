import * as z from 'zod';
import { messageOf, TryLater } from '../../../domain/text/problems.js';
import { duration, oneLine } from '../../../domain/text/text.js';
import { unanswered } from '../common/http.js';
import { Refusal } from '../common/refusal.js';
import type { Place } from './locate.js';

const failureSchema = z.object({
  status: z.number().default(200),
  response: z.object({ headers: z.record(z.string(), z.unknown()).default({}) }).optional(),
});
const MINUTE_MS = 60_000;

function waitAskedFor(headers: Record<string, unknown>): number | null {
  if (Number(headers['retry-after']) > 0) return Number(headers['retry-after']) * 1000;
  if (headers['x-ratelimit-remaining'] !== '0') return null;
  return Math.max(Number(headers['x-ratelimit-reset']) * 1000 - Date.now(), 0) + 1000 || MINUTE_MS;
}

function fixFor(status: number, { variable, owner, repo }: Place): string {
  if (status === 401) return `Put a valid token in ${variable}, or unset it and run "gh auth login".`;
  if (status === 404) return `Check that it exists, and that the token has access to ${owner}/${repo}.`;
  if (status === 403) return 'Give the token the permissions that docs/github.md lists.';
  return 'Put that right on GitHub, then try again.';
}

/** The one place that sorts Octokit's errors. `what` completes "could not …". */
export function classify(error: unknown, what: string, place: Place): unknown {
  const failure = failureSchema.safeParse(error).data;
  if (!failure || (failure.status === 200 && !failure.response)) return error;
  const { status, response } = failure;
  const said = oneLine(
    messageOf(error).replace(
      /^Request failed due to following response errors:\s+- | - https:\/\/docs\.github\.com\S*$/g,
      '',
    ),
    500,
  );
  const wait = waitAskedFor(response?.headers ?? {});
  if (status === 429 || ([200, 403].includes(status) && (wait !== null || /rate limit/i.test(said)))) {
    const afterMs = wait ?? MINUTE_MS;
    return new TryLater(`Could not ${what}: GitHub's rate limit lasts another ${duration(afterMs)}.`, afterMs);
  }
  if (status >= 500 || status === 408 || (status === 200 && /something went wrong/i.test(said))) {
    const lead = `Could not ${what}: GitHub at ${place.apiUrl}`;
    if (response) return new TryLater(`${lead} answered ${status}.`, wait);
    return unanswered(lead, (error instanceof Error && error.cause) || error);
  }
  const cause = `Could not ${what} in ${place.owner}/${place.repo}: GitHub answered ${status} (${said}).`;
  return new Refusal(status, said, { cause, fix: fixFor(status, place) });
}
