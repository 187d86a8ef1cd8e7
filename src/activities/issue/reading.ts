// The issue's text, which is read when a run begins and again before it is relied on.
import { currentBranch } from '../../adapters/git/branches.js';
import { hasLabel, type Tracker } from '../../adapters/platforms/common/tracker.js';
import { openSource } from '../../adapters/platforms/index.js';
import { pathOf } from '../../adapters/platforms/local/issue-files.js';
import { notOffered } from '../../domain/batch/board.js';
import { visualCriteria } from '../../domain/evidence/ui.js';
import { type Issue, isSameIssue } from '../../domain/issue/issue.js';
import { needsPlan } from '../../domain/loop/plan.js';
import type { IssueRequest } from '../../domain/loop/request.js';
import { taskOf } from '../../domain/loop/standing.js';
import { isHosted } from '../../domain/run/request.js';
import type { IssueOutline } from '../../domain/state/work.js';
import { redactText } from '../../domain/text/control-data.js';
import { Blocked, UserError } from '../../domain/text/problems.js';
import { oneLine } from '../../domain/text/text.js';
import { runFolder } from '../../runs/folder.js';
import { digestsOf } from '../../runs/standings.js';
import { digest } from '../../system/digest.js';
import { createOnce, readRecord, writeAtomically } from '../../system/files.js';
import { frozen } from '../run/context.js';
import { type IssueContext, sourceOf } from './context.js';
import { saveImages } from './images.js';

const recordOf = ({ redact }: IssueContext, issue: Issue) =>
  JSON.stringify({ ...redactText(issue, redact), ...digestsOf(issue) });

function outlineOf({ request, folder }: IssueContext): IssueOutline {
  const issue = frozen<Issue>(folder.issue);
  return {
    title: oneLine(issue.title, 200),
    criteria: issue.criteria.length + (request.criteria?.length ?? 0),
    hasFlows: issue.flows !== undefined,
    needsPlan: needsPlan(issue, request.settings.plan),
    hash: digest(JSON.stringify([...taskOf(issue), visualCriteria(request.settings.ui, issue)])),
  };
}

/** A batch may reach an issue hours after it has listed it. */
async function readAsAsked(tracker: Tracker, { issue, offeredBy }: IssueRequest): Promise<Issue> {
  if (!offeredBy || !tracker.readOffered) return tracker.read(issue);
  const offered = await tracker.readOffered(issue, offeredBy.label);
  if (offered) return offered;
  const cause = `Issue ${issue} has changed since the batch began: ${notOffered(offeredBy.label)}.`;
  throw new Blocked({ cause, fix: 'Read it, and put the label on again.' });
}

function requireValidFlows({ settings }: IssueRequest, { id, flows = [] }: Issue): void {
  const [first, ...more] = flows.flatMap(({ name, problem }) =>
    problem ? { cause: `The flow "${name}" in issue ${id} cannot be read.`, fix: problem } : [],
  );
  if (first && settings.ui.when !== 'never') throw new UserError(first, ...more);
}

/**
 * `approve` and `revise` answer the text that the last run had, so only a trusted edit changes that. In a batch, a
 * writer has offered the present text.
 */
export async function readIssue(context: IssueContext): Promise<IssueOutline> {
  const { request, folder } = context;
  const { tracker } = await sourceOf(context);
  const lastKey = !request.offeredBy && (request.resume?.isApproved || request.revision) && request.lastKey;
  const known = lastKey && readRecord<Issue>(runFolder({ dir: folder.homeDir }, lastKey).issue);
  const reread = known && known.description !== undefined ? await tracker.reread?.(known) : null;
  const issue = reread?.issue ?? (await readAsAsked(tracker, request));
  requireValidFlows(request, issue);
  createOnce(folder.issue, recordOf(context, issue));
  await saveImages(context, tracker);
  return outlineOf(context);
}

/** After `git switch`, a file may be another branch's version of the issue, or another issue. Neither is an edit. */
async function cameWithSwitch({ request, repository }: IssueContext, known: Issue, now: Issue): Promise<boolean> {
  const { outset, source, issue } = request;
  const branch = await currentBranch(repository);
  if (outset?.checkedOut === undefined || outset.checkedOut === branch) return false;
  const status = ['--no-optional-locks', '--literal-pathspecs', 'status', '--porcelain', '--ignored', '--'];
  return (
    !isSameIssue(known, now) || (await repository.ask([...status, pathOf(source.options.dir ?? '', issue)])) === ''
  );
}

async function readAgain(
  tracker: Tracker,
  request: IssueRequest,
  known: Issue,
): Promise<{ issue: Issue; note: string | null }> {
  try {
    const { issue, hasIgnoredEdit } = (await tracker.reread?.(known)) ?? { issue: await tracker.read(request.issue) };
    const note = hasIgnoredEdit ? 'An edit to the issue was ignored, as it is not by someone with write access.' : null;
    return { issue, note };
  } catch (error) {
    if (isHosted(request.source) || !(error instanceof UserError)) throw error;
    return { issue: known, note: `The issue was judged as it was first read. ${error.problems[0]?.cause}` };
  }
}

/** Takes in any edit, and returns the digest of the text that now counts. Repeating it gives the same. */
export async function rereadIssue(
  context: IssueContext,
): Promise<IssueOutline & { note: string | null; isUnlabelled: boolean }> {
  const { request, folder, redact, repository, env, cancelled } = context;
  const { tracker } = await openSource(request.source, { git: repository, env, cancelled });
  const known = frozen<Issue>(folder.issue);
  const { issue, note } = await readAgain(tracker, request, known);
  const now = redactText(issue, redact);
  const wordsOf = (each: Issue) => oneLine(taskOf(each).join(' '));
  if (wordsOf(now) !== wordsOf(known) && (isHosted(request.source) || !(await cameWithSwitch(context, known, now))))
    writeAtomically(folder.issue, recordOf(context, issue));
  await saveImages(context, tracker);
  const isUnlabelled = request.batch?.isWatch === true && !hasLabel(issue.labels, request.offeredBy?.label ?? null);
  return { ...outlineOf(context), note, isUnlabelled };
}
