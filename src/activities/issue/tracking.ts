import { existsSync } from 'node:fs';
import type { Tracker } from '../../adapters/platforms/common/tracker.js';
import { openSource } from '../../adapters/platforms/index.js';
import { type Issue, isSameIssue } from '../../domain/issue/issue.js';
import type { Heard } from '../../domain/loop/request.js';
import { withHeard } from '../../domain/loop/sequel.js';
import type { Standing } from '../../domain/loop/standing.js';
import { isHosted } from '../../domain/run/request.js';
import type { RunSummary } from '../../domain/run/result.js';
import { isOpen } from '../../domain/run/result.js';
import { foldersOf } from '../../domain/run/settings.js';
import { redactText } from '../../domain/text/control-data.js';
import { UserError } from '../../domain/text/problems.js';
import { readStanding, standingOf, writeStanding } from '../../runs/standings.js';
import { createOnce, readRecord } from '../../system/files.js';
import { type IssueContext, sourceOf } from './context.js';
import { requireNoRival, rivalChange, rivalMark } from './rival.js';

/** False once a person has closed the issue. */
export async function isIssueWanted(context: IssueContext): Promise<boolean> {
  return context.request.isPastClosing || (await sourceOf(context)).tracker.isOpen(context.request.issue);
}

/** For a run that has no change yet. */
export async function isStillWanted(context: IssueContext): Promise<boolean> {
  await requireNoRival(context);
  return isIssueWanted(context);
}

/** A comment that was there before the question is no answer to it. */
async function noteEarlierReplies({ request, folder }: IssueContext, tracker: Tracker): Promise<void> {
  const { replies } = await tracker.wordOn(request.issue, '');
  const heard: Heard = { replies: replies.map(({ id }) => id), labellings: [] };
  createOnce(folder.beforeQuestion, JSON.stringify(heard));
}

export async function reportToIssue(context: IssueContext, summary: RunSummary, asks: boolean): Promise<void> {
  const { request, repository, env, redact, folder } = context;
  if (!summary.changeUrl && (existsSync(rivalMark(context)) || (await rivalChange(context)))) return;
  const { tracker } = await openSource(request.source, { git: repository, env });
  // After `git switch`, the file of that number may be another issue.
  const [now, then] = isHosted(request.source)
    ? []
    : [await tracker.read(request.issue).catch(() => null), readRecord<Issue>(folder.issue)];
  if (now && then && !isSameIssue(redactText(now, redact), then))
    throw new UserError({
      cause: `Its file now holds another issue, "${now.title}".`,
      fix: 'The result is in `status`.',
    });
  if (asks && isHosted(request.source)) await noteEarlierReplies(context, tracker);
  await tracker.report(redactText(summary, redact));
}

/** Written when the run begins, so that the owner's choices outlive one that never ends, and again at its end. */
export async function recordStanding(context: IssueContext, run: Pick<Standing, 'view' | 'carry'>): Promise<void> {
  const { request, repository, folder, redact } = context;
  const { view, carry } = run;
  const hasEnded = !isOpen(view.status);
  // Guidance may hold a secret that was not known when it was given.
  const masked = {
    view: { ...view, phase: null, awaitsDecision: false },
    carry: carry && { ...carry, guidance: carry.guidance.map(redact) },
  };
  const tip = hasEnded && view.branch ? await repository.commitOf(`refs/heads/${view.branch}`) : null;
  const { project } = foldersOf(request.settings);
  const earlier = (await readStanding(repository, project, view.issue, view.source))?.heard;
  const heard = withHeard(withHeard(earlier, request.heard), readRecord<Heard>(folder.beforeQuestion) ?? undefined);
  await writeStanding(repository, project, { ...standingOf(masked, folder, hasEnded ? new Date() : null), tip, heard });
}

/** Tells the issue's readers where its run stands. The run does not depend on that, so a failure is passed over. */
export async function showOnIssue(context: IssueContext, markdown: string): Promise<void> {
  const { tracker } = await sourceOf(context);
  await tracker.show?.(context.request.issue, markdown).catch(() => {});
}

export async function closeIssue(context: IssueContext): Promise<void> {
  await (await sourceOf(context)).tracker.close(context.request.issue);
}
