import { Git } from '../adapters/git/git.js';
import { STILL_OPEN, whyUnmet } from '../adapters/platforms/backlog.js';
import type { Tracker } from '../adapters/platforms/common/tracker.js';
import { requirePrices } from '../config/budget-gaps.js';
import { closedMeansMerged } from '../domain/batch/board.js';
import { isLinked } from '../domain/issue/dependencies.js';
import { type Issue, issueName } from '../domain/issue/issue.js';
import type { IssueRequest } from '../domain/loop/request.js';
import { firstIssueView } from '../domain/loop/view.js';
import { isHosted } from '../domain/run/request.js';
import { allOrProblems, UserError } from '../domain/text/problems.js';
import type { Environment } from '../system/environment.js';
import { type Connection, launch, newRequest, type Started } from './launch.js';
import { outsetIn } from './outset.js';
import { findPlace } from './project.js';
import { type IssueStart, resolveStart } from './resume.js';
import { fitToForge, settingsAt } from './settings.js';
import { reachSource, requireLocalTarget } from './source.js';
import { modeOf, type StartOptions } from './start-options.js';

/** Everything that can be checked without starting anything. All problems are reported together. */
export async function checkIssue(written: string, options: StartOptions, given: Environment) {
  const place = await findPlace(options.project ?? '.', given);
  const { dir, top, anchor } = place;
  const [mode, settings, { source, issue, env, forge, tracker }] = await allOrProblems([
    () => modeOf(options),
    async () => requirePrices(await settingsAt(place, options, given), given),
    async () => {
      const reached = await reachSource(dir, written, options, given);
      return { ...reached, issue: await reached.tracker.read(reached.id ?? written) };
    },
  ]);
  await requireLocalTarget(new Git(dir, env), source, settings.targetBranch);
  const found = { dir, top, anchor, source, issue, env, tracker, forge };
  return { ...found, mode, forget: options.forget, settings: await fitToForge(settings, forge) };
}

async function requirePrerequisites(tracker: Tracker, { id, dependencies }: Issue): Promise<void> {
  const reasons = await Promise.all(dependencies.map((other) => whyUnmet(tracker, other)));
  const open = dependencies.filter((other, index) => reasons[index] === STILL_OPEN && !isLinked(other));
  const problems = dependencies.flatMap((other, index) => {
    const why = reasons[index] === STILL_OPEN ? 'is open.' : reasons[index];
    const fix = open.includes(other)
      ? `To do them in order: autoresearch batch ${[...open, id].join(' ')}`
      : `Settle that, or take the dependency out of issue ${id}.`;
    return why ? [{ cause: `Issue ${id} depends on ${other}, which ${why.replace(/\.?$/, '.')}`, fix }] : [];
  });
  if (problems.length > 0) throw new UserError(...problems);
}

export type CheckedIssue = Omit<Awaited<ReturnType<typeof checkIssue>>, 'mode'> & Pick<IssueStart, 'mode' | 'text'>;

export async function startIssue(caller: Connection, checked: CheckedIssue): Promise<Started> {
  const { dir, top, anchor, settings, source, issue, env } = checked;
  const [connection, git] = [{ ...caller, env }, new Git(top, env)];
  const base = newRequest(connection, { dir, anchor, name: issueName(issue.id), title: issue.title, settings });
  const [resolved, usual] = await Promise.all([
    resolveStart(caller.home, caller.service.client, { ...checked, git, id: base.id }),
    outsetIn(git, settings),
  ]);
  if ('record' in resolved)
    return { how: resolved.kind === 'attach' ? 'attached' : 'reported', record: resolved.record };
  if (resolved.kind === 'closed') {
    const fix = isHosted(source) ? 'Reopen it to work on it.' : 'Add --again to work on it all the same.';
    throw new UserError({ cause: `Issue ${issue.id} is closed.`, fix });
  }
  const { resume, settings: kept } = resolved.inherited;
  // It may go on with the agents of its last run.
  if (kept.agents !== settings.agents) requirePrices(kept, env);
  if (!resume?.carry) await requirePrerequisites(checked.tracker, issue);
  const request: IssueRequest = {
    ...base,
    ...resolved.inherited,
    issue: issue.id,
    source,
    outset: {
      ...(kept.targetBranch === settings.targetBranch ? usual : await outsetIn(git, kept)),
      ...resolved.target,
    },
    builtOn: closedMeansMerged({ source, settings: kept }) ? [] : issue.dependencies,
  };
  return launch(connection, 'IssueWorkflow', request, { view: firstIssueView(request), carry: resume?.carry ?? null });
}
