import type { Forge } from '../../adapters/platforms/common/forge.js';
import { openSource } from '../../adapters/platforms/index.js';
import { type Naming, subjectFor } from '../../domain/delivery/commit-message.js';
import { type Issue, withCriteria } from '../../domain/issue/issue.js';
import type { IssueRequest } from '../../domain/loop/request.js';
import type { RunRequest } from '../../domain/run/request.js';
import { foldersOf } from '../../domain/run/settings.js';
import { sourceToRead } from '../../runs/outset.js';
import { standingsBeside } from '../../runs/stack.js';
import { borrowedOf, frozen, type RunContext } from '../run/context.js';

export type IssueContext = RunContext<IssueRequest>;

/** As it was last read, with the criteria that its owner has added. */
export function issueOf({ folder, request }: RunContext<RunRequest & Pick<IssueRequest, 'criteria'>>): Issue {
  return withCriteria(frozen<Issue>(folder.issue), request.criteria);
}

export function sourceOf({ request, repository, env, cancelled }: IssueContext) {
  return openSource(sourceToRead(request), { git: repository, env, cancelled });
}

/** The standings of the issues that its own may be built on. */
export function othersOf({ repository, request }: IssueContext) {
  return standingsBeside(repository, foldersOf(request.settings).project, request.source.kind);
}

/** The delivered commit's message, before the user's hooks have seen it. */
export async function messageFor(context: IssueContext, naming: Naming): Promise<string> {
  const [issue, { forge }] = [issueOf(context), await sourceOf(context)];
  const message = forge?.commitMessage(issue, naming) ?? `${subjectFor(issue, naming.subject)}\n\nIssue: ${issue.id}`;
  if (!context.request.settings.signOff) return message;
  const { name, email } = borrowedOf(context).identity;
  return `${message}\nSigned-off-by: ${name} <${email}>`;
}

export async function forgeOf(context: IssueContext): Promise<Forge> {
  const { forge } = await sourceOf(context);
  if (!forge) throw new Error(`${context.request.source.kind} issues have no forge.`);
  return forge;
}
