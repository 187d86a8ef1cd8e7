// What `revise` and `merge` ask of an issue's last run, and add to the next.
import { tipOf } from '../adapters/git/fast-forward.js';
import { Git } from '../adapters/git/git.js';
import { canonicalId, type Issue } from '../domain/issue/issue.js';
import { type IssueRequest, withPermits } from '../domain/loop/request.js';
import type { Facts, Standing } from '../domain/loop/standing.js';
import { nextCommandOf } from '../domain/loop/view.js';
import { requireFitGuidance } from '../domain/run/guidance.js';
import type { Source } from '../domain/run/request.js';
import type { Settings } from '../domain/run/settings.js';
import { Blocked, UserError } from '../domain/text/problems.js';
import { oneLine } from '../domain/text/text.js';
import type { Environment } from '../system/environment.js';
import { outsetIn } from './outset.js';
import { findPlace, sourceAt } from './project.js';
import type { StartOptions } from './restart.js';
import { readStandings } from './standings.js';

/** All that the owner has told the issue's agents. A run that ended before it had any work has only its request's. */
export function wordsIn({ choices, carry }: Standing): { guidance: string[]; criteria: string[] } {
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
  const branch = named ?? (await git.ask(['symbolic-ref', '--quiet', '--short', 'HEAD']));
  if (branch && branch !== view.branch && (await tipOf(git, branch))) return branch;
  throw new Blocked({
    cause: `There is no local branch ${branch && branch !== view.branch ? `${branch} ` : ''}for issue ${view.issue} to land on.`,
    fix: 'Name one with --target-branch.',
  });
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

/** With `text`, the run revises the work. Otherwise it lands it. Either way the change keeps its target. */
export async function followUp(
  { git, source, text }: { git: Git; source: Source; text?: string },
  last: Standing,
  given: Settings,
): Promise<Partial<IssueRequest>> {
  const settings = withPermits(given, last.choices);
  if (text === undefined) {
    const landsOn = await targetOf(git, settings, last);
    return { settings, landsOn, outset: await outsetIn(git, { targetBranch: landsOn }) };
  }
  const targetBranch = source.hasForge ? null : await targetOf(git, settings, last).catch(() => null);
  return {
    settings,
    ...revising(text, last),
    ...(targetBranch && { outset: await outsetIn(git, { targetBranch }) }),
  };
}
