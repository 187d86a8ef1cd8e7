import type { Forge } from '../../adapters/platforms/common/forge.js';
import { openSource } from '../../adapters/platforms/index.js';
import { commitSubject } from '../../domain/delivery/commit-message.js';
import type { Issue } from '../../domain/issue/issue.js';
import type { IssueRequest } from '../../domain/loop/request.js';
import { sourceToRead } from '../../runs/outset.js';
import { frozen, type RunContext } from '../run/context.js';

export type IssueContext = RunContext<IssueRequest>;

export function issueOf({ folder }: RunContext): Issue {
  return frozen<Issue>(folder.issue);
}

export function sourceOf({ request, repository, env }: IssueContext) {
  return openSource(sourceToRead(request), { git: repository, env });
}

/** The delivered commit's message, before the user's hooks have seen it. */
export async function messageFor(context: IssueContext, series: string): Promise<string> {
  const [issue, { forge }] = [issueOf(context), await sourceOf(context)];
  return forge?.commitMessage(issue, series) ?? `${commitSubject(issue.title, issue.labels)}\n\nIssue: ${issue.id}`;
}

export async function forgeOf(context: IssueContext): Promise<Forge> {
  const { forge } = await sourceOf(context);
  if (!forge) throw new Error(`${context.request.source.kind} issues have no forge.`);
  return forge;
}
