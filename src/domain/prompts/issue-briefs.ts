import { describeWeakening, type GateReport, type GateRun, type Gates, redRuns } from '../evidence/gate.js';
import { describeFinding, type Review } from '../evidence/review.js';
import type { Issue } from '../issue/issue.js';
import type { Subtask } from '../loop/plan.js';
import type { Settings } from '../run/settings.js';
import { addedPlaceholders } from '../text/placeholders.js';
import { bullets, clip, fenced } from '../text/text.js';
import { type Attach, type Brief, numbered, quoted, section } from './frame.js';
import { screenshotList, type UiMaterial, uiForReviewer, uiForWriter } from './ui-briefs.js';

/** What the run has learned so far, for an agent that starts cold. */
export interface Background {
  base: string;
  gates: Gates;
  redOnBase: string[];
  /** The plan marks a subtask as UI. */
  plannedUi: boolean;
  digest: string[];
  /** Said once, to the next agent: an undone edit, a rollback. */
  notices: string[];
}

export type WritingTask =
  | { role: 'implement'; subtask: Subtask; later: string[] }
  | { role: 'fix'; gate: GateReport | null; review: Review | null };

export interface Material {
  issue: Issue;
  background: Background;
  rules: Pick<Settings, 'allowTestChanges' | 'allow' | 'protect'>;
  ui: UiMaterial | null;
  attach: Attach;
}

const LONGEST_ISSUE = 200_000;
const LONGEST_DIFF = 24_000;

const NOTE_ANSWER =
  'End with one short paragraph for whoever works on this next: what you changed, what you learned, and anything left undone.';

const PLAN_ANSWER = `End with one JSON object, and nothing after it:
{"subtasks":[{"title":"…","description":"…","ui":false}]}
\`ui\` is true for a subtask that changes what a web page shows or does; the result is then checked in a browser.`;

const REVIEW_ANSWER = `Give no score, whatever is said above: it is computed from your findings. End with one JSON object, and nothing after it:
{"criteria":[{"id":1,"met":true,"evidence":"path:line and what it shows"}],"findings":[{"dimension":"correctness|tests|quality|security|performance","severity":"fatal|serious|moderate|suggestion","file":"path","line":1,"problem":"…","fix":"…"}],"testsExempt":null}
Answer every numbered criterion. \`testsExempt\` is null, or the reason why this change cannot have tests.`;

function common({ issue, background, rules, attach }: Material): string[] {
  const rest = issue.body.length > LONGEST_ISSUE ? `\n\nThe whole issue is in ${attach('issue.md', issue.body)}` : '';
  const text = `# ${issue.title}\n\n${clip(issue.body, LONGEST_ISSUE)}`;
  const notices = [
    ...background.notices,
    ...background.redOnBase.map(
      (name) => `The ${name} gate was already red on the base, before this change. Mend only what the issue calls for.`,
    ),
    ...(rules.allowTestChanges ? ['The owner allows this issue to change or remove existing tests.'] : []),
    ...(rules.protect.length > 0 ? [`Edits to these paths are undone too: ${rules.protect.join(', ')}`] : []),
    ...(rules.allow.length > 0 ? [`The owner allows edits to these paths: ${rules.allow.join(', ')}`] : []),
  ];
  return [
    ...section(`Issue ${issue.id}`, quoted('issue', text) + rest),
    ...section('Acceptance criteria', numbered(issue.criteria, 300)),
    ...section('Earlier rounds', bullets(background.digest)),
    ...section('Take note', bullets(notices)),
  ];
}

function gateCommands(gates: Gates): string[] {
  const commands = Object.entries(gates).map(([name, command]) => `${name}: \`${command}\``);
  const none = 'The project has no build, lint or test command yet. Where you add code, add the usual way to test it.';
  return section('Gates', bullets(commands) || none);
}

function failedGate({ name, command, exitCode, output, logFile }: GateRun): string {
  const ending = exitCode === null ? 'was stopped before it finished' : `exited with ${exitCode}`;
  return `${name}: \`${command}\` ${ending}. The whole output is in ${logFile}\n\n${fenced(output)}`;
}

function gateFailures(gate: GateReport): string[] {
  const weakenings = bullets(gate.weakenings.map(describeWeakening));
  return [
    ...section('Nothing has changed', gate.empty ? 'The tree is the same as the base. Implement the issue.' : ''),
    ...section('What else is red', gate.objections.map((text) => fenced(text)).join('\n\n')),
    ...section('Red gates', redRuns(gate).map(failedGate).join('\n\n')),
    ...section('What the browser saw', gate.ui?.state === 'failed' ? screenshotList(gate.ui) : ''),
    ...section(
      'The exam was weakened',
      weakenings &&
        `${weakenings}\n\nRestore these and make the code pass. If the issue needs one, keep it and say why.`,
    ),
  ];
}

function reviewFindings({ criteria, findings }: Review): string[] {
  const unmet = criteria.filter(({ met }) => !met).map(({ id, evidence }) => `Criterion ${id} is not met: ${evidence}`);
  const found = findings.map((finding) => `${describeFinding(finding)}${finding.fix && ` Fix: ${finding.fix}`}`);
  return section('Review findings', bullets([...unmet, ...found]));
}

export function planBrief(material: Material): Brief {
  return { sections: common(material), answer: PLAN_ANSWER };
}

export function writingBrief(material: Material, task: WritingTask): Brief {
  const { gates, base } = material.background;
  const work =
    task.role === 'implement'
      ? [
          ...section('Your subtask', `${task.subtask.title}\n\n${task.subtask.description}`),
          ...section('Later subtasks, not yours now', bullets(task.later)),
        ]
      : [
          ...section('The change so far', `\`git diff ${base.slice(0, 12)}\` shows it.`),
          ...(task.gate ? gateFailures(task.gate) : []),
          ...(task.review ? reviewFindings(task.review) : []),
        ];
  const ui = material.ui ? uiForWriter(material.ui) : [];
  return { sections: [...common(material), ...gateCommands(gates), ...ui, ...work], answer: NOTE_ANSWER };
}

export function reviewBrief(material: Material, change: { diff: string; gate: GateReport }): Brief {
  const { diff, gate } = change;
  const passed = bullets(gate.runs.map(({ name, command }) => `${name}: \`${command}\` passed`));
  const files = () => bullets([...diff.matchAll(/^diff --git a\/.* b\/(.*)$/gm)].map((match) => match[1] ?? ''));
  const rest = () =>
    `\n\nThat is only its start. Read it all in ${material.attach('change.diff', diff)}\n\n${clip(files(), 4000)}`;
  const sections = [
    ...common(material),
    ...section(
      'Gate results',
      passed || 'No build, lint or test command was run. Nothing but your reading checks this.',
    ),
    ...(material.ui && gate.ui ? uiForReviewer(material.ui, gate.ui) : []),
    ...section('Existing checks that this change weakens', bullets(gate.weakenings.map(describeWeakening))),
    ...section(
      'Worth a look',
      bullets([...gate.remarks, ...addedPlaceholders(diff).map((at) => `Placeholder: ${at}`)]),
    ),
    ...section('The diff', fenced(clip(diff, LONGEST_DIFF), 'diff') + (diff.length > LONGEST_DIFF ? rest() : '')),
  ];
  return { sections, answer: REVIEW_ANSWER };
}
