import { existsSync } from 'node:fs';
import { Git } from '../adapters/git/git.js';
import { reopenSource } from '../adapters/platforms/index.js';
import { ownVersionsOf } from '../domain/delivery/delivery.js';
import { issueName } from '../domain/issue/issue.js';
import type { IssueRequest } from '../domain/loop/request.js';
import { firstIssueView, issueBranch, lifetimeOf } from '../domain/loop/view.js';
import { UserError } from '../domain/text/problems.js';
import { readRecord } from '../system/files.js';
import { runFolder } from './folder.js';
import { type Connection, launch, newRequest, type Started, untilSwept } from './launch.js';
import { outsetIn } from './outset.js';
import { sourceAt } from './project.js';
import type { RunRecord } from './records.js';
import { requireNotCheckedOut } from './refs.js';

/** Goes on from a run that ended for the owner's word, with that word given. It keeps that run's flags. */
export async function startApproved(caller: Connection, last: RunRecord, here: string | null): Promise<Started> {
  const { view, carry } = last;
  const before = readRecord<IssueRequest>(runFolder(caller.home, view.key).request);
  if (!before || !carry || view.kind !== 'issue') {
    const fix = 'Go on with -c, and approve when that run asks.';
    throw new UserError({ cause: `The files of the run ${view.run} are not on this machine.`, fix });
  }
  const { issue, settings, outset, criteria, landsOn, isPastClosing } = before;
  const project = { ...before.project, dir: existsSync(before.project.dir) || !here ? before.project.dir : here };
  const source = sourceAt(before.source, before.project.dir, project.dir);
  const [git, name] = [new Git(project.dir, caller.env), issueName(issue)];
  const branch = issueBranch(settings, issue);
  const tip = await git.commitOf(`refs/heads/${branch}`);
  if (tip && (await git.treeOf(tip)) !== carry.best.tree) {
    const fix = `Have it judged as it is now: autoresearch start -c ${issue}`;
    throw new UserError({
      cause: `The branch ${branch} has changed since the run asked for your word.`,
      fix,
    });
  }
  await requireNotCheckedOut(git, branch);
  const { env, forge } = await reopenSource(source, git);
  const connection = { ...caller, env };
  await forge?.check();
  await untilSwept(caller.home, last);
  const request: IssueRequest = {
    ...newRequest(connection, { dir: project.dir, name, title: view.title, settings }),
    ...{ id: view.run, project, issue, source, lastKey: view.key },
    outset: outset && {
      ...(await outsetIn(git, { targetBranch: landsOn ?? settings.targetBranch })),
      branch: outset.branch,
    },
    resume: { carry, isApproved: true },
    pushedBefore: ownVersionsOf(carry.delivery),
    builtOn: [],
    ...{ guidance: carry.guidance, criteria, landsOn, isPastClosing, earlier: lifetimeOf(view) },
  };
  return launch(connection, 'IssueWorkflow', request, { view: firstIssueView(request), carry });
}
