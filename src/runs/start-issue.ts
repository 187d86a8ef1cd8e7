import { Git } from '../adapters/git/git.js';
import { detectSource, openSource } from '../adapters/platforms/index.js';
import { issueName } from '../domain/issue/issue.js';
import { isRunOn } from '../domain/journal/view.js';
import { type IssueRequest, settingsAfter } from '../domain/loop/request.js';
import { firstIssueView, issueBranch } from '../domain/loop/view.js';
import { isHosted, type Source } from '../domain/run/request.js';
import { allOrProblems, UserError } from '../domain/text/problems.js';
import type { Environment } from '../system/environment.js';
import { type Connection, launch, newRequest, type Started } from './launch.js';
import { findPlace } from './project.js';
import { lastRunOf, modeOf, requireFree, type StartOptions } from './restart.js';
import { fitToForge, settingsAt } from './settings.js';

/** Finds where issues live, and proves access to it. `env` gains any token that was found elsewhere. */
export async function reachSource(dir: string, issue: string | null, options: StartOptions, given: Environment) {
  const git = new Git(dir, given);
  const { source, id, env: found } = await detectSource({ git, issue, flags: options, env: given });
  const env = { ...given, ...found };
  const { tracker, forge } = await openSource(source, { git, env });
  await forge?.check();
  return { source, id, env, tracker, forge };
}

export async function requireLocalTarget(git: Git, source: Source, branch: string | null): Promise<void> {
  if (source.hasForge || branch === null || (await git.commitOf(branch))) return;
  throw new UserError({ cause: `There is no branch ${branch}.`, fix: 'Check the target branch.' });
}

/** Everything that can be checked without starting anything. All problems are reported together. */
export async function checkIssue(written: string, options: StartOptions, given: Environment) {
  const place = await findPlace(options.project ?? '.', given);
  const { dir, top } = place;
  const [mode, settings, { source, issue, env, forge }] = await allOrProblems([
    () => modeOf(options),
    () => settingsAt(place, options, given),
    async () => {
      const reached = await reachSource(dir, written, options, given);
      return { ...reached, issue: await reached.tracker.read(reached.id ?? written) };
    },
  ]);
  await requireLocalTarget(new Git(dir, env), source, settings.targetBranch);
  return { dir, top, mode, settings: await fitToForge(settings, forge), source, issue, env };
}

export async function startIssue(
  caller: Connection,
  checked: Awaited<ReturnType<typeof checkIssue>>,
): Promise<Started> {
  const { dir, settings, source, issue, mode, env } = checked;
  const connection = { ...caller, env };
  const name = issueName(issue.id);
  const base = newRequest(connection, { dir, name, title: issue.title, settings });
  const [{ last, standing, goesOn }, inUse] = await Promise.all([
    lastRunOf(connection, base.id, { mode, what: `issue ${issue.id}`, counts: isRunOn(source) }),
    requireFree(new Git(dir, env), issueBranch(settings, issue.id)).catch((error: unknown) => error),
  ]);
  if (standing) return standing;
  if (issue.state === 'closed' && (isHosted(source) || mode !== 'again')) {
    const fix = isHosted(source) ? 'Reopen it to work on it.' : 'Add --again to work on it all the same.';
    throw new UserError({ cause: `Issue ${issue.id} is closed.`, fix });
  }
  if (inUse) throw inUse;
  const carry = goesOn ? (last?.carry ?? null) : null;
  // A version that was built on a person's commit is not ours to throw away.
  const pushedBefore = !goesOn && last?.carry?.delivery.pinned ? [] : (last?.carry?.delivery.pushed ?? []);
  const request: IssueRequest = {
    ...base,
    settings: settingsAfter(carry, settings),
    issue: issue.id,
    source,
    resume: goesOn ? { carry } : null,
    pushedBefore,
    builtOn: [],
  };
  return launch(connection, 'IssueWorkflow', request, { view: firstIssueView(request), carry });
}
