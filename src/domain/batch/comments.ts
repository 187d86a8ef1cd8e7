// What the one comment on an issue says under a watch, above the report of its last run.
import type { MergePolicy } from '../run/settings.js';
import { inertCode, inertMarkdown } from '../text/inert-text.js';
import type { Board } from './board.js';
import { type Wait, watchingOf } from './watch.js';

export interface IssueComment {
  id: string;
  markdown: string;
}

export const WORKING = '**autoresearch is working on this.** To stop it, close the issue or remove the label.';
const RESTING =
  '**autoresearch waits for someone with write access.** To have it go on, reply in a comment or edit the issue.';
const UNMERGED = '**autoresearch has a change that waits to be merged.** A comment asks it for another version.';
export const NOT_WATCHED = '**autoresearch is no longer watching this issue.**';
const NOT_OFFERED = `${NOT_WATCHED} It takes an open issue whose present text has been labelled by someone with write access.`;

export function deliveringComment(issue: string, merge: MergePolicy): string {
  const approval = merge === 'approve' ? `, and then for ${inertCode(`autoresearch approve ${issue}`, 200)}` : '';
  return `**autoresearch has a change for this.** It has passed its gates and its review, and waits for CI${approval}.`;
}

function commentOn({ publicWhy, isQueued }: Wait): string {
  return `**autoresearch ${isQueued ? 'has queued this' : 'cannot start this yet'}:** ${inertMarkdown(publicWhy, 1000)}.`;
}

/** The comments that are out of date. An empty one takes back what the watch has said. */
export function commentsDue(board: Board, waits: Wait[]): IssueComment[] {
  const { shown, listed } = watchingOf(board);
  const wanted = new Map(waits.map((wait) => [wait.item.id, commentOn(wait)]));
  for (const [id, { merged, status }] of Object.entries(board.ended))
    if (!merged && !wanted.has(id)) wanted.set(id, status === 'completed' ? UNMERGED : RESTING);
  const ids = new Set(listed.map(({ id }) => id));
  for (const id of Object.keys(shown)) if (!wanted.has(id)) wanted.set(id, ids.has(id) ? '' : NOT_OFFERED);
  const all = [...wanted].map(([id, markdown]) => ({ id, markdown }));
  return all.filter(({ id, markdown }) => shown[id] !== markdown);
}
