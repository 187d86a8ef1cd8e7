// What a batch does with an issue that has had a run, going by what trusted people have said since.
import { LONGEST_GUIDANCE } from '../run/guidance.js';
import { clip } from '../text/text.js';
import type { Carry, Heard } from './request.js';
import type { Facts, Standing } from './standing.js';

/** What trusted people have said and done since the last run. */
export interface News {
  replies: string[];
  isLabelledAnew: boolean;
  /** The hold or request that the run ended on is gone. */
  isReleased?: boolean;
}

/** `usual` leaves it to the rules of `start -c`. With `rest`, nothing is paid for. */
export type Sequel = { kind: 'usual' | 'go-on' } | { kind: 'rest' } | { kind: 'revise'; text: string };

/** What is noted for a label that was taken off, so that any labelling after it is a new one. */
export const UNLABELLED = '';

/** `digest` is that of the reply's text. A run reads the comments on its issue, so those that it has read are not news. */
export function unheard<R extends { id: string; digest: string }>(
  replies: R[],
  { heard, comments = [] }: Standing,
): R[] {
  const read = [...comments];
  return replies.filter(({ id, digest }) => {
    const at = read.indexOf(digest);
    // The same words, said again, are a new reply.
    if (at >= 0) read.splice(at, 1);
    return at < 0 && !heard?.replies.includes(id);
  });
}

/** A run that no batch started knows only whether the issue had the label. */
export function isLabelledAnew({ heard, labels }: Standing, label: string, labelling: string | null): boolean {
  if (labelling === null) return false;
  const known = heard?.labellings.find((each) => each.label === label.toLowerCase());
  if (known) return known.id !== labelling;
  return labels !== undefined && !labels.some((name) => name.toLowerCase() === label.toLowerCase());
}

export function labellingsOf(label: string | null, id: string | null): Heard['labellings'] {
  return label === null || id === null ? [] : [{ label: label.toLowerCase(), id }];
}

export function withHeard(earlier: Heard | undefined, later: Heard | undefined): Heard | undefined {
  if (!earlier || !later) return earlier ?? later;
  const kept = earlier.labellings.filter(({ label }) => !later.labellings.some((each) => each.label === label));
  return { replies: [...new Set([...earlier.replies, ...later.replies])], labellings: [...kept, ...later.labellings] };
}

/** The id under which a standing has heard a reply on the change. */
export const heardIdOf = (reply: string) => `change-${reply}`;

/** The id under which a run's delivery knows a reply on its change, if that is a maintainer's request. */
export const requestIdOf = (reply: string) => /^review-(.*)/.exec(reply)?.[1] ?? `thread-${reply}`;

/** For a run that is told of these requests as its revision, so that its delivery does not pay for them again. */
export function withRequestsTold(carry: Carry, ids: string[]): Carry {
  const requests = { ...Object.fromEntries(ids.map((id) => [id, carry.best.tree])), ...carry.delivery.requests };
  return { ...carry, delivery: { ...carry.delivery, requests } };
}

/** It cost nothing, as when no agent was logged in. */
function wasFree({ status, costUsd, tokens, costIsPartial, declined }: Standing['view']): boolean {
  return (status === 'failed' || status === 'blocked') && !declined && !costUsd && !tokens && !costIsPartial;
}

/** `batch` is the one that asks. One that a person has just typed is itself their word to go on. */
export function decideSequel(
  { view, batchKey }: Standing,
  facts: Facts,
  news: News,
  batch: { key: string; isUnattended: boolean },
): Sequel {
  const isOver = facts.text === 'another' || (view.status === 'completed' && facts.change === 'merged');
  if (isOver || !(batch.isUnattended || view.awaitsAnswer)) return { kind: 'usual' };
  if (news.replies.length > 0) return { kind: 'revise', text: clip(news.replies.join('\n\n'), LONGEST_GUIDANCE) };
  // A tracker goes on saying "reopened" after the run that dealt with it.
  const isAsLeft = facts.change === 'waiting' && facts.text === 'same' && facts.stale.length === 0;
  if (batch.isUnattended && view.status === 'completed' && view.changeUrl && isAsLeft) return { kind: 'rest' };
  if (!batch.isUnattended || (view.status === 'completed' && facts.change !== 'gone')) return { kind: 'usual' };
  if (news.isLabelledAnew || news.isReleased || facts.text === 'edited') return { kind: 'go-on' };
  const isOwed = view.isInterrupted || (wasFree(view) && batchKey !== batch.key);
  return { kind: isOwed || view.status === 'completed' ? 'usual' : 'rest' };
}
