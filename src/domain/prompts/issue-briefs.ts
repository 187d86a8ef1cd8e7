import type { Doubt } from '../evidence/doubt.js';
import { describeFlaky, type GateReport, type Gates } from '../evidence/gate.js';
import { addedPlaceholders } from '../evidence/markers.js';
import type { Probe } from '../evidence/probe.js';
import type { Review } from '../evidence/review.js';
import type { IssueImage } from '../issue/images.js';
import type { Issue } from '../issue/issue.js';
import type { Subtask } from '../loop/plan.js';
import type { Revision } from '../loop/request.js';
import type { Withheld } from '../loop/withheld.js';
import type { Settings } from '../run/settings.js';
import { patchesOf } from '../text/diff.js';
import { bullets, clip } from '../text/text.js';
import type { SourcedFlow } from '../ui/flow.js';
import { diffView } from './diff-view.js';
import { evidenceForReviewer, gateFailures, reviewAnswerText, reviewFindings } from './evidence-briefs.js';
import { type Attach, type Brief, numbered, quoted, section } from './frame.js';
import { alreadyDoneForReviewer, handoverAnswerText, revisionForWriter } from './handover-briefs.js';
import { type Prerequisite, prerequisiteSections } from './prerequisite-briefs.js';
import { type UiMaterial, uiForReviewer, uiForWriter } from './ui-briefs.js';

/** What the run has learned so far, for an agent that starts cold. */
export interface Background {
  base: string;
  gates: Gates;
  /** The plan marks a subtask as UI, or the UI gate has judged the head. */
  wantsUi: boolean;
  /** Those that agents have given. */
  flows: SourcedFlow[];
  digest: string[];
  /** Said once, to the next agent: an undone edit, a rollback. */
  notices: string[];
  /** Those of the last review. */
  failedProbes: Probe[];
  withheld: Withheld[];
  /** Files in which the prerequisites' work conflicts. */
  conflicts?: string[];
  revision?: Revision;
  /** The last writing agent's word that the issue needs no change. */
  whyAlreadyDone?: string;
  /** The commit's subject, and the choices that the issue left open, as agents have given them so far. */
  subject?: string;
  decisions?: string[];
}

export type WritingTask =
  | { role: 'implement'; subtask: Subtask; later: string[] }
  /** It acts on the background's revision. */
  | { role: 'fix' }
  | { role: 'fix'; gate: GateReport }
  | { role: 'fix'; gate: null; review: Review; doubts: Doubt[] };

export interface Material {
  issue: Issue;
  background: Background;
  rules: Pick<Settings, 'allowTestChanges' | 'allow' | 'protect' | 'folders'>;
  ui: UiMaterial | null;
  /** What an agent that writes can run to have its work checked. */
  checkCommand?: string;
  prerequisites: Prerequisite[];
  images?: IssueImage[];
  attach: Attach;
}

const LONGEST_ISSUE = 200_000;

const PLAN_ANSWER = `End with one JSON object, and nothing after it:
{"subtasks":[{"title":"…","description":"…","ui":false}]}
\`ui\` is true for a subtask that changes what a web page shows or does; the result is then checked in a browser.`;

function common({ issue, background, rules, prerequisites, images = [], attach }: Material): string[] {
  const rest = issue.body.length > LONGEST_ISSUE ? `\n\nThe whole issue is in ${attach('issue.md', issue.body)}` : '';
  const text = `# ${issue.title}\n\n${clip(issue.body, LONGEST_ISSUE)}`;
  const notices = [
    ...background.notices,
    ...(rules.folders?.work
      ? [`The issue is about the project in ${rules.folders.work}. Edits elsewhere are judged too.`]
      : []),
    ...background.withheld.map(
      ({ path, commit }) =>
        `The edit to ${path} is part of the change, but is held out of this folder until the owner approves it. \`git show ${commit.slice(0, 12)} -- ${path}\` shows it. A new edit to that file replaces it.`,
    ),
    ...(rules.allowTestChanges ? ['The owner allows this issue to change or remove existing tests.'] : []),
    ...(rules.protect.length > 0 ? [`Edits to these paths are held back too: ${rules.protect.join(', ')}`] : []),
    ...(rules.allow.length > 0 ? [`The owner allows edits to these paths: ${rules.allow.join(', ')}`] : []),
  ];
  return [
    ...section(`Issue ${issue.id}`, quoted('issue', text) + rest),
    ...section(
      'Images in the issue',
      bullets(images.map(({ address, path }) => `${address} ${path ? `is saved as ${path}` : 'could not be fetched'}`)),
    ),
    ...section('Acceptance criteria', numbered(issue.criteria, 300)),
    ...prerequisiteSections(prerequisites, background.conflicts),
    ...section('Choices that agents made where the issue is silent', bullets(background.decisions ?? [])),
    ...section('Earlier rounds', bullets(background.digest)),
    ...section('Take note', bullets(notices)),
  ];
}

function gateCommands(gates: Gates, check: string | null): string[] {
  const commands = Object.entries(gates).map(([name, command]) => `${name}: \`${command}\``);
  const none = 'The project has no build, lint or test command yet. Where you add code, add the usual way to test it.';
  const advice =
    check &&
    `\`${check}\` runs what will judge your work, here and at no cost. Allow it several minutes. It exits 0 when all is green.`;
  return section('Gates', [bullets(commands) || none, advice].filter(Boolean).join('\n\n'));
}

export function planBrief(material: Material): Brief {
  return { sections: common(material), answer: PLAN_ANSWER };
}

function obstaclesIn(task: WritingTask): string[] {
  if (!('gate' in task)) return [];
  return task.gate ? gateFailures(task.gate) : reviewFindings(task.review, task.doubts);
}

/** `log` has the subjects of the project's latest commits. */
export function writingBrief(material: Material, task: WritingTask, log: string[]): Brief {
  const { gates, base, revision } = material.background;
  const work =
    task.role === 'implement'
      ? [
          ...section('Your subtask', `${task.subtask.title}\n\n${task.subtask.description}`),
          ...section('Later subtasks, not yours now', bullets(task.later)),
        ]
      : [...section('The change so far', `\`git diff ${base.slice(0, 12)}\` shows it.`), ...obstaclesIn(task)];
  const ui = material.ui ? uiForWriter(material.ui) : [];
  const sections = [
    ...common(material),
    ...gateCommands(gates, material.checkCommand ?? null),
    ...ui,
    ...work,
    ...revisionForWriter(revision),
  ];
  return { sections, answer: handoverAnswerText(material.background, log) };
}

export function reviewBrief(material: Material, change: { diff: string; gate: GateReport }): Brief {
  const { gate } = change;
  const patches = patchesOf(change.diff);
  const sections = [
    ...common(material),
    ...(gate.isUnchanged ? alreadyDoneForReviewer(material.background.whyAlreadyDone) : []),
    ...evidenceForReviewer(gate, material.background.failedProbes),
    ...(material.ui && gate.ui ? uiForReviewer(material.ui, gate.ui) : []),
    ...section(
      'Worth a look',
      bullets([
        ...gate.remarks,
        ...gate.flaky.map(describeFlaky),
        ...addedPlaceholders(patches).map((at) => `Placeholder: ${at}`),
      ]),
    ),
    ...section('The diff', patches.length > 0 ? diffView(patches, material.attach) : ''),
  ];
  return { sections, answer: reviewAnswerText(gate) };
}
