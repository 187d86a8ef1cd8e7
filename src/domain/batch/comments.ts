// What the one comment on an issue says under a watch, until a run's report takes its place.
import type { MergePolicy } from '../run/settings.js';
import { inertCode, inertMarkdown } from '../text/inert-text.js';
import type { Board } from './board.js';
import { type Wait, watchingOf } from './watch.js';

export interface IssueComment {
  id: string;
  markdown: string;
}

/** A forge limits how fast comments may be written, so the rest wait for the next survey. */
const MOST_AT_ONCE = 20;

export const WORKING = '**autoresearch is working on this.** To stop it, close the issue or remove the label.';
export const NOT_WATCHED = '**autoresearch is no longer watching this issue.**';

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
  const ids = new Set(listed.map(({ id }) => id));
  for (const id of Object.keys(shown)) if (!wanted.has(id)) wanted.set(id, ids.has(id) ? '' : NOT_WATCHED);
  const all = [...wanted].map(([id, markdown]) => ({ id, markdown }));
  return all.filter(({ id, markdown }) => shown[id] !== markdown).slice(0, MOST_AT_ONCE);
}
