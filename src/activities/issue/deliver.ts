import { commitTree, isEmptyBase } from '../../adapters/git/commits.js';
import { appendResultRow } from '../../adapters/local/results.js';
import { openSource } from '../../adapters/sources.js';
import { commitSubject } from '../../domain/commit-message.js';
import type { RunSummary } from '../../domain/result.js';
import { releaseRun } from '../close.js';
import { workspaceOf } from '../context.js';
import { type IssueContext, issueOf } from './prepare.js';

/** The one commit that carries the accepted tree. */
export async function squash(
  context: IssueContext,
  input: { base: string; tree: string; at: number },
): Promise<string> {
  const { repository } = context;
  const { title, labels, id } = issueOf(context);
  const parents = (await isEmptyBase(repository, input.base)) ? [] : [input.base];
  const message = `${commitSubject(title, labels)}\n\nIssue: ${id}`;
  return commitTree(repository, {
    tree: input.tree,
    parents,
    message,
    by: workspaceOf(context).identity,
    at: input.at,
  });
}

export async function reportToIssue({ request, repository, env }: IssueContext, summary: RunSummary): Promise<void> {
  const { tracker } = await openSource(request.source, { git: repository, env });
  await tracker.report(summary);
}

/** A run's last step. */
export async function closeIssueRun(context: IssueContext, summary: RunSummary): Promise<void> {
  await appendResultRow(context.request.project.dir, summary);
  await releaseRun(context, summary.status === 'completed');
}
