import { rmSync } from 'node:fs';
import type { Client } from '@temporalio/client';
import { type ExperimentRequest, experimentBranches } from '../domain/experiment/lab.js';
import { type EndedView, newsOf } from '../domain/journal/view.js';
import type { Carry, IssueRequest } from '../domain/loop/request.js';
import { summaryOf } from '../domain/loop/view.js';
import { isWriting } from '../domain/run/call.js';
import type { ClosingStep } from '../domain/run/closing.js';
import { SIGNALS } from '../domain/run/protocol.js';
import { isHosted } from '../domain/run/request.js';
import { describeLeak, HOW_TO_ALLOW } from '../domain/secrets/leaks.js';
import { TryLater, UserError } from '../domain/text/problems.js';
import { enterEnd } from '../runs/ledger.js';
import { appendResultRow } from '../runs/results.js';
import { keepUnfinished, lastCall, unfinishedRef } from './agent/unfinished.js';
import { leaksIn, withoutLeaks } from './evidence/leaks.js';
import { moveBestBranch, reportExperiment } from './experiment/record.js';
import { unstack } from './issue/cars.js';
import { leaveQueue } from './issue/merge.js';
import { recordStanding, reportToIssue } from './issue/tracking.js';
import type { RunContext } from './run/context.js';
import { notify } from './run/notify.js';
import { hasLostProject, isAtItsPath } from './run/project.js';
import { removeCheckouts, settleBranch } from './workspace/close.js';

/** The view's kind says which of these requests the run's folder holds. */
export type ClosingContext = RunContext<IssueRequest & ExperimentRequest>;

/** The edits of a call that the run's end has cut short. Returns a note, if there are any. */
async function keepLastEdits(context: ClosingContext, view: EndedView, carry: Carry | null): Promise<string | null> {
  if (view.status === 'completed') return null;
  const call = lastCall(context);
  const known = [carry?.best.tree ?? [], carry?.unjudged?.tree ?? []].flat();
  if (call && isWriting(call)) await keepUnfinished(context, call, known);
  if (!(await context.repository.commitOf(unfinishedRef(context)))) return null;
  return `A call was cut short. Its edits are kept as ${unfinishedRef(context)}${view.kind === 'issue' ? ', and -c goes on from them' : ''}.`;
}

/** The branch is there to be pushed, so it stops short of work that holds a secret. */
async function settleIssue(context: ClosingContext, view: EndedView & { kind: 'issue' }, carry: Carry | null) {
  const { branch, base, commit } = view;
  const keepEdits = () => keepLastEdits(context, view, carry);
  if (!base || !commit || view.status === 'completed' || (await hasLostProject(context)))
    return settleBranch(context, branch, commit ?? base, keepEdits);
  const [sound = base] = await withoutLeaks(context, base, commit).catch(async (error: unknown) => {
    // The run's processes must end all the same.
    await settleBranch(context, null, null);
    throw error;
  });
  const note = await settleBranch(context, branch, sound, keepEdits);
  const [leak] = await leaksIn(context, base, commit);
  if (!leak) return note;
  const where =
    sound === commit ? `Do not push ${branch}` : `The work is in commit ${commit.slice(0, 8)}, and not on ${branch}`;
  return [`${where}: ${describeLeak(leak)}. ${HOW_TO_ALLOW}`, note ?? []].flat().join(' ');
}

async function settle(
  client: Client,
  context: ClosingContext,
  view: EndedView,
  carry: Carry | null,
): Promise<string | null> {
  switch (view.kind) {
    case 'issue':
      return settleIssue(context, view, carry);
    case 'experiment':
      return settleBranch(context, experimentBranches(context.request).all, view.tip, async () => {
        if (view.commit) await moveBestBranch(context, view.commit);
        return keepLastEdits(context, view, null);
      });
    case 'prd':
      return settleBranch(context, null, null);
    case 'batch': {
      // Only a batch that was terminated has children left.
      const children = view.active.filter(({ isChild }) => isChild);
      await Promise.allSettled(children.map(({ run }) => client.workflow.getHandle(run).signal(SIGNALS.abort)));
      return null;
    }
  }
}

/** Takes one closing step, for the workflow or, where that was terminated, for the sweep. Returns a note, if any. */
export async function closeRun(
  client: Client,
  context: ClosingContext,
  step: ClosingStep,
  view: EndedView,
  carry: Carry | null,
): Promise<string | null> {
  const writesThere = step.startsWith('record') || (step === 'tell the issue' && !isHosted(context.request.source));
  // A run that has completed was in its repository a moment ago.
  const isLost = async () =>
    view.status === 'completed' ? !isAtItsPath(context.repository.dir) : hasLostProject(context);
  if (step === 'record the result') enterEnd(context.folder, context.request, view);
  if (writesThere && (await isLost())) return null;
  const summary = view.kind === 'issue' && summaryOf(view, view.status, new Date().toISOString());
  // Whoever has typed `abort` does not wait for the end of an outage.
  const withoutRetry = (error: unknown): never => {
    const isAwaited = view.status === 'aborted' && !view.declined && error instanceof TryLater;
    throw isAwaited ? new UserError({ cause: error.message, fix: 'Look at it there once it answers.' }) : error;
  };
  switch (step) {
    case 'settle the branch':
      return settle(client, context, view, carry);
    case 'leave the merge queue': {
      const { change, cars } = (carry ?? context.request.resume?.carry)?.delivery ?? {};
      await unstack(context, cars).catch(withoutRetry);
      return leaveQueue(context, change).catch(withoutRetry);
    }
    case 'tell the issue':
      if (summary) await reportToIssue(context, summary, view.awaitsAnswer === true).catch(withoutRetry);
      return null;
    case 'record the standing':
      if (view.kind === 'issue')
        await recordStanding(context, { view, carry: carry ?? context.request.resume?.carry ?? null });
      return null;
    case 'tell the webhook':
      return notify(context, 'end', newsOf(view));
    case 'record the result':
      if (summary) appendResultRow(context.request.project.dir, summary);
      if (view.kind === 'experiment') await reportExperiment(context, view);
      return null;
    case 'remove the checkouts':
      await removeCheckouts(context, view.status !== 'completed' && view.kind !== 'prd');
      return null;
    case 'delete its environment':
      rmSync(context.folder.open, { force: true });
      return null;
  }
}
