import { createHash } from 'node:crypto';
import { createOnce } from '../../adapters/files.js';
import { emptyBase } from '../../adapters/git/commits.js';
import type { Git } from '../../adapters/git/git.js';
import { openSource } from '../../adapters/sources.js';
import type { Issue } from '../../domain/issue.js';
import { needsPlan } from '../../domain/plan.js';
import { UserError } from '../../domain/problems.js';
import type { IssueRequest } from '../../domain/request.js';
import { oneLine } from '../../domain/text.js';
import { issueBranch } from '../../domain/view.js';
import { frozen, type RunContext } from '../context.js';
import { type Prepared, prepareWorkspace, type Start } from '../workspace.js';

export type IssueContext = RunContext<IssueRequest>;

/** What the workflow needs to know. The text itself stays out of history. */
export interface IssueOutline {
  title: string;
  criteria: number;
  needsPlan: boolean;
  hash: string;
}

export function issueOf({ folder }: RunContext): Issue {
  return frozen<Issue>(folder.issue);
}

export async function readIssue(context: IssueContext): Promise<IssueOutline> {
  const { request, folder, redact } = context;
  const { tracker } = await openSource(request.source, { git: context.repository, env: context.env });
  createOnce(folder.issue, redact(JSON.stringify(await tracker.read(request.issue))));
  const issue = issueOf(context);
  return {
    title: oneLine(issue.title, 200),
    criteria: issue.criteria.length,
    needsPlan: needsPlan(issue, request.settings.plan),
    hash: createHash('sha256').update(`${issue.title}\n${issue.body}`).digest('hex'),
  };
}

async function targetTip({ repository, request }: IssueContext): Promise<string> {
  const { targetBranch } = request.settings;
  const tip = await repository.commitOf(targetBranch ?? 'HEAD');
  if (tip || targetBranch === null) return tip ?? emptyBase(repository);
  throw new UserError({ cause: `There is no branch ${targetBranch}.`, fix: 'Check --target-branch.' });
}

/** The earlier run's base, unless a person has since moved the branch onto a newer one. */
async function baseOfContinued(git: Git, tip: string, target: string, earlier: string | undefined): Promise<string> {
  const fork = await git.ask(['merge-base', tip, target]);
  if (!earlier || !(await git.isAncestor(earlier, tip))) return fork ?? emptyBase(git);
  return fork && fork !== tip && (await git.isAncestor(earlier, fork)) ? fork : earlier;
}

async function findStart(context: IssueContext): Promise<Start> {
  const { repository, request } = context;
  const branch = issueBranch(request.issue);
  const target = await targetTip(context);
  const carry = request.resume?.carry;
  const kept = () => (carry ? repository.commitOf(carry.best.commit) : null);
  const tip = request.resume && ((await repository.commitOf(`refs/heads/${branch}`)) ?? (await kept()));
  if (!tip || tip === carry?.base) return { branch, base: target, commit: target };
  return { branch, base: await baseOfContinued(repository, tip, target, carry?.base), commit: tip };
}

export function prepareIssue(context: IssueContext, step: string): Promise<Prepared> {
  return prepareWorkspace(context, step, () => findStart(context));
}
