// Pushes the delivered commit, and opens or updates its change.

import { changedFiles } from '../../adapters/git/diffs.js';
import { entriesOf } from '../../adapters/git/git.js';
import type { Change, ChangeFacts } from '../../domain/delivery/change.js';
import { answersFor, describeChange } from '../../domain/delivery/change-text.js';
import type { Naming } from '../../domain/delivery/commit-message.js';
import { LONGEST_TEMPLATE, templateAmong } from '../../domain/delivery/template.js';
import { HOW_TO_ALLOW } from '../../domain/secrets/leaks.js';
import { redactText } from '../../domain/text/control-data.js';
import { UserError } from '../../domain/text/problems.js';
import { leakInHistory } from '../evidence/leaks.js';
import { workspaceOf } from '../run/context.js';
import { forgeOf, type IssueContext, issueOf, messageFor } from './context.js';
import { pushedRef, requireNoRival, rivalled } from './rival.js';
import { messageOn } from './squash.js';

/** Of a description's length. The rest is for a template, and for what people add. */
const REPORT_SHARE = 0.7;

/** A run's commit has a last line, before any sign-off, that names its issue. */
async function isByARun(context: IssueContext, commit: string, naming: Naming): Promise<boolean> {
  const line =
    (await messageFor(context, naming)).split('\n').findLast((each) => !each.startsWith('Signed-off-by: ')) ?? '';
  return (await context.repository.run(['cat-file', 'commit', commit])).split('\n').includes(line);
}

/** That of the base, which no agent has written. */
async function templateAt({ repository }: IssueContext, base: string): Promise<string | null> {
  const folders = ['.', 'docs/', '.github/', '.gitea/', '.forgejo/', '.gitlab/merge_request_templates/'];
  const listed = await repository.run(['ls-tree', '-z', '--name-only', '--full-tree', base, '--', ...folders]);
  const path = templateAmong(entriesOf(listed));
  const template = path && (await repository.ask(['cat-file', 'blob', `${base}:${path}`]));
  return template && template.length <= LONGEST_TEMPLATE && !template.includes('\0') ? template : null;
}

/** The last look before anything leaves the machine: a draft has passed no gate, and a person's commit may never have. */
export async function requireNoLeak(context: IssueContext, base: string, commit: string): Promise<void> {
  if (!(await leakInHistory(context, base, commit))) return;
  // What a person has pushed already is not ours to hold back.
  const remote = await (await forgeOf(context)).fetch(workspaceOf(context).branch);
  const leak = await leakInHistory(context, base, commit, remote ? [remote] : []);
  if (!leak) return;
  throw new UserError({
    cause: `Nothing was pushed, since ${leak}.`,
    fix: `Take it out of that commit. ${HOW_TO_ALLOW}`,
  });
}

export async function proposeChange(
  context: IssueContext,
  input: {
    target: string;
    base: string;
    commit: string;
    replaces: string[];
    change: Change | null;
    naming: Naming;
    facts: ChangeFacts;
  },
) {
  const { target, commit, replaces, change, facts } = input;
  const [forge, issue] = [await forgeOf(context), issueOf(context)];
  const files = (await changedFiles(context.repository, input.base, commit)).map(({ path }) => path);
  const [title = ''] = (await messageOn(context, commit, input.naming)).split('\n');
  const told = [issue, redactText(facts, context.redact), files.map(context.redact)] as const;
  const template = await templateAt(context, input.base);
  const answers = answersFor(...told);
  const body = describeChange(...told, Math.floor(forge.longestText * REPORT_SHARE));
  await requireNoLeak(context, input.base, commit);
  if (!change) await requireNoRival(context);
  await context.repository.setRefs({ [pushedRef(context, commit)]: commit });
  const { branch } = workspaceOf(context);
  const proposed = await forge.propose({
    issue,
    branch,
    target,
    commit,
    replaces,
    change,
    title,
    body,
    template,
    answers,
    draft: facts.unfinished !== null,
  });
  if (proposed.kind === 'foreign' && !change && (await isByARun(context, proposed.commit, input.naming)))
    throw rivalled(context, `it has pushed ${branch}`);
  return proposed;
}
