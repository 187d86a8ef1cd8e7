import { Context } from '@temporalio/activity';
import type { BatchRequest } from '../domain/batch/board.js';
import type { TrainPlace } from '../domain/delivery/train.js';
import type { EndedView } from '../domain/journal/view.js';
import type { Carry } from '../domain/loop/request.js';
import type { Attempt } from '../domain/run/call.js';
import type { ClosingStep } from '../domain/run/closing.js';
import type { Membership, RunRequest, Signed } from '../domain/run/request.js';
import { redactor } from '../domain/text/secrets.js';
import type { Execution } from '../runs/executions.js';
import { startScheduled } from '../runs/schedules.js';
import { type ChildOrder, openChild } from './batch/children.js';
import { listHosts } from './batch/hosts.js';
import { awaitBatch, awaitRun } from './batch/results.js';
import { surveyAgain, surveyBatch, writeComment } from './batch/survey.js';
import { type ClosingContext, closeRun } from './close.js';
import { runBaseline } from './evidence/baseline.js';
import { runProbes } from './evidence/probes.js';
import { auditChange } from './experiment/audit.js';
import { notesOfSighted } from './experiment/blind.js';
import { proposeExperiment, repairExperiment } from './experiment/change.js';
import { putOnTop } from './experiment/combine.js';
import { runGuard, tryGuards } from './experiment/guards.js';
import { evaluate } from './experiment/measure.js';
import { prepareExperiment } from './experiment/prepare.js';
import { recordBaseline, recordIteration, writeHandoff } from './experiment/record.js';
import { checkOutput, judgeOutput, produceOutput, recordCase } from './experiment/rubric.js';
import { planIssue, reviewChange, writeCode } from './issue/calls.js';
import { createCarGate, landsWhole, pushCar, stackChange, unstack } from './issue/cars.js';
import type { IssueContext } from './issue/context.js';
import { runHardGate } from './issue/hard-gate.js';
import { deleteBranch, inspectChange, landChange, leaveQueue, mergeChange } from './issue/merge.js';
import { prepareIssue } from './issue/prepare.js';
import { proposeChange } from './issue/propose.js';
import { readIssue, rereadIssue } from './issue/reading.js';
import { releaseWithheld } from './issue/release.js';
import { awaitAhead, findPlace } from './issue/seats.js';
import { squash } from './issue/squash.js';
import { mergeIn } from './issue/take-in.js';
import { closeIssue, isStillWanted, showOnIssue } from './issue/tracking.js';
import { playProbes, tryBrowser } from './issue/ui-gate.js';
import { answerPrd, type PrdContext, preparePrd } from './prd/answer.js';
import { admit } from './run/admit.js';
import type { Dependencies } from './run/context.js';
import { notify } from './run/notify.js';
import { forRun, guarded } from './run/runner.js';

export function createActivities(dependencies: Dependencies) {
  const { home, client } = dependencies;
  return {
    admit: (input: Signed<RunRequest>, execution: Execution, isClosing: boolean) =>
      admit(home, input, execution, isClosing),
    notify: forRun(home, notify),
    closeRun: forRun(
      home,
      (context: ClosingContext, step: ClosingStep, view: EndedView, checkpoint: { carry?: Carry } | null) =>
        closeRun(client, context, step, view, checkpoint?.carry ?? null),
      () => null,
    ),

    readIssue: forRun(home, readIssue),
    rereadIssue: forRun(home, rereadIssue),
    prepareIssue: forRun(home, prepareIssue),
    planIssue: forRun(home, planIssue),
    writeCode: forRun(home, writeCode),
    reviewChange: forRun(home, reviewChange),
    runHardGate: forRun(home, runHardGate),
    runBaseline: forRun(home, runBaseline),
    runProbes: forRun(home, runProbes),
    playProbes: forRun(home, playProbes),
    tryBrowser: forRun(home, tryBrowser),
    releaseWithheld: forRun(home, releaseWithheld),
    squash: forRun(home, squash),
    proposeChange: forRun(home, proposeChange),
    inspectChange: forRun(home, inspectChange),
    mergeIn: forRun(home, mergeIn),
    mergeChange: forRun(home, mergeChange),
    leaveQueue: forRun(home, leaveQueue),
    landChange: forRun(home, landChange),
    deleteBranch: forRun(home, deleteBranch),
    isStillWanted: forRun(home, isStillWanted),
    showOnIssue: forRun(home, showOnIssue),
    closeIssue: forRun(home, closeIssue),

    findPlace: forRun(home, (context: IssueContext, target: string, ms: number) =>
      findPlace(client, context, target, ms),
    ),
    awaitAhead: forRun(home, (context: IssueContext, target: string, place: TrainPlace, ms: number) =>
      awaitAhead(client, context, target, place, ms),
    ),
    stackChange: forRun(home, stackChange),
    pushCar: forRun(home, pushCar),
    gateCar: forRun(home, createCarGate()),
    landsWhole: forRun(home, landsWhole),
    unstack: forRun(home, unstack),

    prepareExperiment: forRun(home, prepareExperiment),
    proposeExperiment: forRun(home, proposeExperiment),
    repairExperiment: forRun(home, repairExperiment),
    auditChange: forRun(home, auditChange),
    putOnTop: forRun(home, putOnTop),
    evaluate: forRun(home, evaluate),
    runGuard: forRun(home, runGuard),
    tryGuards: forRun(home, tryGuards),
    produceOutput: forRun(home, produceOutput),
    checkOutput: forRun(home, checkOutput),
    judgeOutput: forRun(home, judgeOutput),
    notesOfSighted: forRun(home, notesOfSighted),
    recordCase: forRun(home, recordCase),
    recordBaseline: forRun(home, recordBaseline),
    recordIteration: forRun(home, recordIteration),
    writeHandoff: forRun(home, writeHandoff),

    preparePrd: forRun(home, (context: PrdContext) => preparePrd(home, context)),
    answerPrd: forRun(home, (context: PrdContext, attempt: Attempt) => answerPrd(home, context, attempt)),

    surveyBatch: forRun(home, surveyBatch),
    surveyAgain: forRun(home, surveyAgain),
    writeComment: forRun(home, writeComment),
    listHosts: (pool: string) => listHosts(client, pool),
    openChild: (batch: Signed<BatchRequest>, order: ChildOrder) => openChild(dependencies, batch, order),
    awaitRun: forRun(home, (context, id: string) => awaitRun(client, context, id)),
    awaitBatch: forRun(home, ({ cancelled }, batch: Membership) => awaitBatch(client, batch, cancelled)),
    startScheduledBatch: (id: string, signature: string) =>
      guarded(redactor([]), () =>
        startScheduled(home, client, { id, signature }, Context.current().info.scheduledTimestampMs),
      ),
  };
}
