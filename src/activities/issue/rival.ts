// Another clone may be at work on the same issue. Only the forge can tell.

import { issueBranch } from '../../domain/loop/view.js';
import { Blocked } from '../../domain/text/problems.js';
import { writeAtomically } from '../../system/files.js';
import { keptRef } from '../workspace/prepare.js';
import { type IssueContext, sourceOf } from './context.js';

export const pushedRef = (context: IssueContext, commit: string) => keptRef(context, `pushed-${commit.slice(0, 12)}`);

/** For a run with no change of its own: the address of one that has appeared since it began. */
export async function rivalChange(context: IssueContext): Promise<string | null> {
  const { knownChange, settings, issue } = context.request;
  if (knownChange === undefined) return null;
  const found = await (await sourceOf(context)).forge?.find?.(issueBranch(settings, issue));
  if (!found || found.id === knownChange) return null;
  return (await context.repository.commitOf(pushedRef(context, found.head))) ? null : found.url;
}

/** Exists once the run has given way, so that it leaves the issue's comment alone. */
export const rivalMark = ({ folder }: IssueContext) => folder.evidence('rival');

export function rivalled(context: IssueContext, what: string): Blocked {
  const { request } = context;
  writeAtomically(rivalMark(context), JSON.stringify(what));
  return new Blocked({
    cause: `Another run has got further with issue ${request.issue}: ${what}.`,
    fix: 'This one has pushed nothing, and its work stays on its local branch.',
  });
}

export async function requireNoRival(context: IssueContext): Promise<void> {
  const url = await rivalChange(context);
  if (url) throw rivalled(context, url);
}
