// The UI gate in an issue's run.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { FileChange } from '../../adapters/git/diffs.js';
import type { Suspicion } from '../../domain/evidence/doubt.js';
import type { Gates } from '../../domain/evidence/gate.js';
import { flowProbe, type Probe } from '../../domain/evidence/probe.js';
import { altersPages, mayScroll } from '../../domain/evidence/ui.js';
import type { UiEvidence } from '../../domain/evidence/ui-verdict.js';
import type { Flow, SourcedFlow } from '../../domain/ui/flow.js';
import { flowsToPlay } from '../../domain/ui/flow-list.js';
import { isUiOn, testPagePaths } from '../../domain/ui/settings.js';
import { exclusive } from '../../system/exclusive.js';
import { createOnce } from '../../system/files.js';
import { buildCommit, type HeadLook, judgeAgainstBase, lookAtHead } from '../ui/gate.js';
import { appFolderOf, canShowPages, obstacleToLooking } from '../ui/look.js';
import { type IssueContext, issueOf } from './context.js';

/** What the workflow knows that bears on the UI gate. */
export interface UiWanted {
  /** The plan marks a subtask as UI, or the gate was on for this tree. */
  wantsUi: boolean;
  /** Those that agents have given. */
  flows?: SourcedFlow[];
}

interface UiStep {
  step: string;
  base: string;
  guidance: string[];
}

const frontEndRecord = ({ folder }: IssueContext) => folder.evidence('front-end');

/** The gates' checkout holds the base. */
export function noteFrontEnd(context: IssueContext): void {
  const isOff = context.request.settings.ui.when === 'never';
  if (!isOff && canShowPages(context, context.folder.gates)) createOnce(frontEndRecord(context), '{}');
}

/** The base has web pages, and there is a browser to show them. */
export const canShowBase = (context: IssueContext) => existsSync(frontEndRecord(context));

/** Null where the UI gate is off. */
export function flowsFor(
  context: IssueContext,
  { wantsUi, flows }: UiWanted,
  changed: FileChange[] = [],
): SourcedFlow[] | null {
  const { ui } = context.request.settings;
  const all = flowsToPlay(ui.flows, issueOf(context).flows, flows);
  const isDetected = ui.when === 'detected' && altersPages(changed) && canShowBase(context);
  return isUiOn(ui, isDetected || wantsUi || all.some(({ source }) => source !== 'config')) ? all : null;
}

export async function tryBrowser(context: IssueContext, step: string): Promise<{ obstacle: string | null }> {
  return { obstacle: await obstacleToLooking(context, step) };
}

/** Without its test page the gate would pass with no test run. */
export function deletedTestPages(paths: string[], changed: FileChange[]): Suspicion[] {
  const pages = changed.filter(({ path }) => paths.includes(path));
  if (pages.some(({ before }) => !before)) return [];
  const deleted = pages.filter(({ after }) => !after);
  return deleted.map(({ path }) => ({
    kind: 'removed',
    path,
    subject: `${path}: the in-browser tests were deleted`,
    detail: '',
  }));
}

/** The caller holds the gates' checkout. */
export async function uiEvidence(
  context: IssueContext,
  { step, base, guidance }: UiStep,
  { look, flows, changed }: Pick<HeadLook, 'look'> & { flows: SourcedFlow[]; changed: FileChange[] },
): Promise<UiEvidence> {
  const looks = { head: look, flows, mayScroll: mayScroll(context.request.settings.ui, issueOf(context), guidance) };
  const { report, suspicions, ...evidence } = await judgeAgainstBase(context, { step: `${step}-look`, base, ...looks });
  const testPages = testPagePaths(context.request.settings.ui).map((path) => join(appFolderOf(context), path));
  const isVisible = altersPages(changed) || report.screenshots.some(({ isUnchanged }) => !isUnchanged);
  return {
    ...evidence,
    report: { ...report, isVisible },
    suspicions: [...suspicions, ...deletedTestPages(testPages, changed)],
  };
}

export interface FlowProbeInput extends UiStep {
  commit: string;
  gates: Gates;
  flows: Flow[];
}

/** Plays a reviewer's flows on the head and on the base. */
export function playProbes(context: IssueContext, input: FlowProbeInput): Promise<Probe[]> {
  const { step, commit, gates } = input;
  const probes = input.flows.map((flow): SourcedFlow => ({ ...flow, source: 'probe' }));
  const flows = flowsToPlay({}, [], probes);
  return exclusive(context.folder.gates, async () => {
    await buildCommit(context, step, commit, gates);
    const { look } = await lookAtHead(context, { step: `${step}-look`, flows });
    const evidence = await uiEvidence(context, input, { look, flows, changed: [] });
    return flows.map((flow) => flowProbe(flow, evidence));
  });
}
