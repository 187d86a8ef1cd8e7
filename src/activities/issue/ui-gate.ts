// The UI gate in an issue's run.
import { join } from 'node:path';
import type { FileChange } from '../../adapters/git/diffs.js';
import type { Suspicion } from '../../domain/evidence/doubt.js';
import type { Gates } from '../../domain/evidence/gate.js';
import { flowProbe, type Probe } from '../../domain/evidence/probe.js';
import { isVisible } from '../../domain/evidence/ui.js';
import type { UiEvidence } from '../../domain/evidence/ui-verdict.js';
import type { Flow, SourcedFlow } from '../../domain/ui/flow.js';
import { flowsToPlay } from '../../domain/ui/flow-list.js';
import { asksForScrolling } from '../../domain/ui/scrolling.js';
import { isUiOn, testPagePaths } from '../../domain/ui/settings.js';
import { exclusive } from '../../system/exclusive.js';
import { buildCommit, type HeadLook, judgeAgainstBase, lookAtHead } from '../ui/gate.js';
import { appFolderOf, obstacleToLooking } from '../ui/look.js';
import { type IssueContext, issueOf } from './context.js';

/** What the workflow knows that bears on the UI gate. */
export interface UiWanted {
  /** The plan marks a subtask as UI. */
  plannedUi: boolean;
  /** Those that agents have given. */
  flows?: SourcedFlow[];
}

interface Place {
  step: string;
  base: string;
  guidance: string[];
}

/** Null where the UI gate is off. */
export function flowsFor(context: IssueContext, { plannedUi, flows }: UiWanted): SourcedFlow[] | null {
  const { ui } = context.request.settings;
  const all = flowsToPlay(ui.flows, issueOf(context).flows, flows);
  return isUiOn(ui, plannedUi || all.some(({ source }) => source !== 'config')) ? all : null;
}

export async function tryBrowser(context: IssueContext, step: string): Promise<{ obstacle: string | null }> {
  return { obstacle: await obstacleToLooking(context, step) };
}

export function mayScroll(context: IssueContext, guidance: string[]): boolean {
  const { title, body, criteria } = issueOf(context);
  const demands = [...criteria.map(({ text }) => text), ...context.request.settings.ui.criteria];
  return asksForScrolling(demands, [title, body, ...guidance].join('\n\n'));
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
  { step, base, guidance }: Place,
  { look, flows, changed }: Pick<HeadLook, 'look'> & { flows: SourcedFlow[]; changed: FileChange[] },
): Promise<UiEvidence> {
  const looks = { head: look, flows, mayScroll: mayScroll(context, guidance) };
  const { report, suspicions, ...evidence } = await judgeAgainstBase(context, { step: `${step}-look`, base, ...looks });
  const testPages = testPagePaths(context.request.settings.ui).map((path) => join(appFolderOf(context), path));
  const paths = changed.map(({ path }) => path);
  return {
    ...evidence,
    report: { ...report, isVisible: isVisible(report, paths) },
    suspicions: [...suspicions, ...deletedTestPages(testPages, changed)],
  };
}

export interface FlowProbeInput extends Place {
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
    return flows.map((flow) => flowProbe(flow, evidence.report, evidence.run?.output ?? ''));
  });
}
