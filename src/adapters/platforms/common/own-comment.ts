// Our one comment on an issue: where the issue stands, then the report of its last run.
import { clip } from '../../../domain/text/text.js';

const MARK = '<!-- autoresearch:outcome -->';
const STATUS_END = '\n<!-- autoresearch:standing -->';
const SEALS = /\n\n<!-- autoresearch:seals ([\da-f ]+) -->$/;
const LAST_RUN = '\n\n## Last run\n\n';
const LONGEST_STATUS = 8000;

export interface OwnComment {
  /** Where the issue stands. Empty once a run has reported. */
  status: string;
  report: string;
  /** See `trustIn`. */
  seals: string[];
}

/** Room for all but the report. */
export const BESIDE_REPORT = LONGEST_STATUS + 2000;

/** The token's user may be the owner, who writes comments too. So ours are known by this, and not by their author. */
export const isMarked = (body: string) => body.startsWith(MARK);

export function readOwnComment(body = MARK): OwnComment {
  const text = body.replaceAll('\r\n', '\n').trimEnd();
  const [first = '', second] = text.slice(MARK.length).replace(SEALS, '').split(STATUS_END);
  const seals = SEALS.exec(text)?.[1]?.split(' ') ?? [];
  if (second === undefined) return { status: '', report: first.trim(), seals };
  return { status: first.trim(), report: second.replace(LAST_RUN, '').trim(), seals };
}

export function writeOwnComment({ status, report, seals }: OwnComment): string {
  // Quoted text must not pass for one of the marks.
  const inert = (text: string) => text.replaceAll('<!-- autoresearch:', '&lt;!-- autoresearch:').trim();
  const above = status && `${inert(clip(status, LONGEST_STATUS))}\n${STATUS_END}${report && LAST_RUN}`;
  const below = seals.length > 0 ? `\n\n<!-- autoresearch:seals ${seals.join(' ')} -->` : '';
  return `${MARK}\n${above}${inert(report)}${below}`;
}
