import { visualCriteria } from '../../domain/evidence/ui.js';
import { needsPlan } from '../../domain/loop/plan.js';
import type { RunSummary } from '../../domain/run/result.js';
import type { IssueOutline } from '../../domain/state/work.js';
import { redactText } from '../../domain/text/control-data.js';
import { oneLine } from '../../domain/text/text.js';
import { digest } from '../../system/digest.js';
import { createOnce } from '../../system/files.js';
import { type IssueContext, issueOf, sourceOf } from './context.js';

export async function readIssue(context: IssueContext): Promise<IssueOutline> {
  const { request, folder, redact } = context;
  const { tracker } = await sourceOf(context);
  createOnce(folder.issue, JSON.stringify(redactText(await tracker.read(request.issue), redact)));
  const issue = issueOf(context);
  return {
    title: oneLine(issue.title, 200),
    criteria: issue.criteria.length,
    needsPlan: needsPlan(issue, request.settings.plan),
    hash: digest(JSON.stringify([issue.title, issue.body, visualCriteria(request.settings.ui, issue)])),
  };
}

/** False once a person has closed the issue. */
export async function isIssueWanted(context: IssueContext): Promise<boolean> {
  return (await sourceOf(context)).tracker.isOpen(context.request.issue);
}

export async function reportToIssue(context: IssueContext, summary: RunSummary): Promise<void> {
  await (await sourceOf(context)).tracker.report(redactText(summary, context.redact));
}

export async function closeIssue(context: IssueContext): Promise<void> {
  await (await sourceOf(context)).tracker.close(context.request.issue);
}
