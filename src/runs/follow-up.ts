// What an issue's next run asks of its last and takes from it, above all for `revise` and `merge`.
import { currentBranch } from '../adapters/git/branches.js';
import { tipOf } from '../adapters/git/fast-forward.js';
import { Git } from '../adapters/git/git.js';
import { canonicalId, type Issue } from '../domain/issue/issue.js';
import { type IssueRequest, withPermits } from '../domain/loop/request.js';
import type { Facts, Situation, Standing } from '../domain/loop/standing.js';
import { lifetimeOf, nextCommandOf } from '../domain/loop/view.js';
import { requireFitGuidance } from '../domain/run/guidance.js';
import type { Source } from '../domain/run/request.js';
import type { Settings } from '../domain/run/settings.js';
import { Blocked, UserError } from '../domain/text/problems.js';
import { oneLine } from '../domain/text/text.js';
import type { Environment } from '../system/environment.js';
import { findPlace, sourceAt } from './project.js';
import { readStandings } from './standings.js';
import type { StartOptions } from './start-options.js';

export interface FollowUp {
  /** At the top of the repository. */
  git: Git;
  source: Source;
  mode: Situation['mode'];
  /** What `revise` says. */
  text?: string;
  /** Leaves out all that the owner has told the issue's agents. */
  forget?: boolean;
}

/** All that the owner has told the issue's agents. A run that ended before it had any work has only its request's. */
function wordsIn({ choices, carry }: Standing): { guidance: string[]; criteria: string[] } {
  const [given = [], carried = []] = [choices.guidance, carry?.guidance];
  return { guidance: carried.length > given.length ? carried : given, criteria: choices.criteria ?? [] };
}

/** The issue that `name` or its run's id means, and the flags that lead to where its last run read it. */
export async function lastSource(name: string, given: StartOptions, env: Environment) {
  const { top, dir, folders } = await findPlace(given.project ?? '.', env);
  const standings = await readStandings(new Git(top, env), folders.project);
  const last = standings.find(({ view }) => view.run === name || view.issue === canonicalId(name));
  const source = last?.source && sourceAt(last.source, last.view.project, dir);
  const isLocal = source && !source.hasForge && !given.issueSource && !given.issuesDir;
  return {
    issue: last?.view.run === name ? last.view.issue : name,
    flags: isLocal && { issueSource: source.kind, issuesDir: source.options.dir },
  };
}

function noRun(id: string, what: string): Blocked {
  return new Blocked({ cause: `Issue ${id} has no run to ${what}.`, fix: `Start one: autoresearch start ${id}` });
}

export function requireRevisable({ id, abandoned }: Issue, last: Standing | null): void {
  if (!last) throw noRun(id, 'revise');
  if (abandoned) throw new UserError({ cause: `Issue ${id} was closed without being done.`, fix: 'Reopen it first.' });
}

/** A run that `merge` started has completed work behind it, however it ended. */
export function requireLandable(id: string, last: Standing | null, facts: Facts | null): asserts last is Standing {
  if (!last) throw noRun(id, 'merge');
  const { view } = last;
  if (facts?.change === 'merged' && view.status === 'completed') return;
  const isAsking = view.approvable || view.awaitsAnswer;
  if ((view.status === 'completed' && view.commit) || (view.isLanding && !isAsking)) return;
  throw new Blocked({
    cause: `Issue ${id} has no completed change to merge: its last run ended ${view.status}.`,
    fix: `To go on: ${nextCommandOf(view) ?? `autoresearch start -c ${id}`}`,
  });
}

/** The local branch that the change is for: the one that is named now, or else the one that its work began from. */
export async function targetOf(
  git: Git,
  { targetBranch, explicit }: Settings,
  { target, view }: Standing,
): Promise<string> {
  const named = explicit?.includes('targetBranch') ? targetBranch : (target ?? targetBranch);
  const branch = named ?? (await currentBranch(git));
  if (branch && branch !== view.branch && (await tipOf(git, branch))) return branch;
  throw new Blocked({
    cause: `There is no local branch ${branch && branch !== view.branch ? `${branch} ` : ''}for issue ${view.issue} to land on.`,
    fix: 'Name one with --target-branch.',
  });
}

/** A review that was given the guidance does not stand without it. */
function forgetting(resume: IssueRequest['resume']): IssueRequest['resume'] {
  if (!resume?.carry) return resume;
  const { best } = resume.carry;
  const review = best.review?.heard ? null : best.review;
  return { ...resume, carry: { ...resume.carry, guidance: [], revision: undefined, best: { ...best, review } } };
}

function revising(text: string, last: Standing): Partial<IssueRequest> {
  const { guidance, criteria } = wordsIn(last);
  requireFitGuidance(text, guidance);
  // The carry may be an earlier run's, whose question has had its answer.
  const question = last.view.awaitsAnswer && last.carry?.question;
  return {
    guidance: [...guidance, text],
    criteria: question ? criteria : [...new Set([...criteria, oneLine(text)])],
    revision: { text, left: last.view.left, ...(question && { question }) },
  };
}

/** What an issue's next run takes from its last, beyond the work. */
export async function followUp(asked: FollowUp, last: Standing, usual: Pick<IssueRequest, 'settings' | 'resume'>) {
  const { git, source, mode, text, forget } = asked;
  const isAskedFor = mode === 'revise' || mode === 'land';
  const settings = isAskedFor ? withPermits(usual.settings, last.choices) : usual.settings;
  const landsOn = mode === 'land' ? await targetOf(git, settings, last) : undefined;
  // Work that goes on keeps its target, whichever branch is checked out by now.
  const keepsTarget = !source.hasForge && (isAskedFor || (usual.resume !== null && last.view.commit !== null));
  const branch = landsOn ?? (keepsTarget ? await targetOf(git, settings, last).catch(() => null) : null);
  const request: Partial<IssueRequest> = {
    ...{ settings, landsOn, earlier: lifetimeOf(last.view) },
    ...(forget ? { resume: forgetting(usual.resume) } : wordsIn(last)),
    ...(text !== undefined && revising(text, last)),
  };
  return { request, target: branch ? { branch, commit: await git.commitOf(`refs/heads/${branch}`) } : null };
}
