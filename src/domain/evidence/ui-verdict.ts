// From what a browser found on the change and on the base, to a gate's result, doubts and proof.
import { count, excerpt, oneLine } from '../text/text.js';
import { type Compared, compare, failsOnBase, firstLine, stopsAsOnBase } from '../ui/faults.js';
import type { SourcedFlow } from '../ui/flow.js';
import { isOfTheTree, type Look, type Seen, titleOf, type UiCheck, type Unseen } from '../ui/look.js';
import type { PlayedFlow, Screenshot, UiReport } from '../ui/report.js';
import { CONFIG_PATH, type Suspicion } from './doubt.js';
import type { GateRun } from './gate.js';

export interface Looks {
  head: Look;
  /** Null where the base was not looked at. */
  base: Look | null;
  flows: SourcedFlow[];
  /** The issue asks for sideways scrolling. */
  mayScroll: boolean;
}

export interface UiEvidence {
  /** Null when nothing was checked. */
  run: GateRun | null;
  report: UiReport;
  /** All that makes it red, each led by the title of its page or flow. */
  faults: string[];
  suspicions: Suspicion[];
  remarks: string[];
}

/** One check, with all that counts against it. */
interface Judged extends Compared {
  flow: SourcedFlow | undefined;
  faults: string[];
  known: string[];
}

const LONGEST_OUTPUT = 6000;
const LONGEST_FAULT = 1500;
const MOST_NAMED = 8;

function runOf({ job }: Look, command: string, faults: string[], more: Partial<GateRun> = {}): GateRun {
  const passed = faults.length === 0 && !more.isKnownFailure;
  const output = excerpt(faults.join('\n\n'), LONGEST_OUTPUT);
  const ran = { durationMs: 0, logFile: '', ...job, exitCode: passed ? 0 : 1, failingTests: null };
  return { name: 'ui', command, passed, output, ...ran, ...more };
}

function notChecked(why: string): UiEvidence {
  return {
    run: null,
    report: { state: 'not checked', why, screenshots: [], flows: [] },
    faults: [],
    suspicions: [],
    remarks: [],
  };
}

/** Ports, times and process ids differ between any two starts. */
function failsAlike(head: Unseen, base: Look | null): boolean {
  const gist = ({ kind, why, output }: Unseen) =>
    `${firstLine(why)}${kind === 'app-down' ? output.trim().slice(-2000).split('\n').slice(-5) : ''}`.replace(
      /\d+/g,
      '',
    );
  return base?.kind === head.kind && head.kind !== 'cut-short' && gist(base) === gist(head);
}

/** It is red only where the change may be the cause. */
function judgeUnseen(head: Look & Unseen, base: Look | null): UiEvidence {
  const said = head.output.trim();
  if (head.kind === 'no-machine' || (head.kind === 'no-app' && (base?.kind ?? 'no-app') === 'no-app'))
    return notChecked(head.why);
  if (failsAlike(head, base)) {
    const printed = said && head.kind === 'app-down' ? ` It printed: ${oneLine(said.slice(-400))}` : '';
    return notChecked(`${oneLine(head.why, 600)} It is the same on the base.${printed}`);
  }
  return {
    ...notChecked(''),
    run: runOf(head, 'in a browser', [said, head.why].filter(Boolean)),
    report: { state: 'failed', why: oneLine(head.why, 200), screenshots: [], flows: [] },
  };
}

function judgeCheck(compared: Compared, flow: SourcedFlow | undefined, mayScroll: boolean): Judged {
  const { head, errors, knownErrors, scrolling } = compared;
  const isKnownStop = (flow?.source ?? 'config') === 'config' && stopsAsOnBase(compared);
  const stop = head.stop && flow?.source !== 'dropped' ? [head.stop.why] : [];
  return {
    ...compared,
    flow,
    faults: [...errors, ...(isKnownStop ? [] : stop), ...(mayScroll ? [] : scrolling)],
    known: [...(isKnownStop ? stop : []), ...knownErrors],
  };
}

function played(judged: Judged, { name, source, steps }: SourcedFlow, isBaseKnown: boolean): PlayedFlow {
  const { faults, known, head } = judged;
  const flow = { name, source, ...(source !== 'config' && { steps }) };
  const why = (texts: string[]) => oneLine(texts.map(firstLine).join(' '), 400);
  const isUnplayable = faults.length === 1 && faults[0] === head.stop?.why;
  if (faults.length > 0) return { ...flow, result: 'failed', why: why(faults), ...(isUnplayable && { isUnplayable }) };
  if (head.stop) return { ...flow, result: 'known failure', why: why(known) };
  return { ...flow, result: isBaseKnown && failsOnBase(judged) ? 'proof' : 'passed', why: null };
}

function screenshotsOf({ head, base }: Compared): Screenshot[] {
  return head.views.flatMap(({ viewport, picture, isResized }) => {
    const before = base?.views.find((view) => view.viewport === viewport)?.picture;
    return picture
      ? { name: titleOf(head), viewport, path: picture, ...(before && { before }), ...(isResized && { isResized }) }
      : [];
  });
}

/** An error that comes with opening the app is met by every check, and named once. A refused host may be its cause. */
function knownFailures(all: Judged[], refusal: string | null): Suspicion[] {
  const found = all.flatMap(({ head, known, flow }) =>
    known.map((detail): Suspicion => {
      const isStop = detail === head.stop?.why;
      return {
        kind: 'known-failure',
        path: (isStop && flow) || refusal ? CONFIG_PATH : null,
        subject: `${isStop ? titleOf(head) : 'in the browser'}: ${firstLine(detail)}${refusal ? ' (see ui.reach)' : ''}`,
        detail: [excerpt(detail, LONGEST_FAULT), refusal].filter(Boolean).join('\n'),
      };
    }),
  );
  return found.filter(({ subject }, index) => found.findIndex((other) => other.subject === subject) === index);
}

/** An agent's flow that only named a control wrongly has found nothing. */
function droppedFindings({ head: { stop }, flow }: Judged): Suspicion[] {
  const step = stop && flow?.source === 'dropped' && flow.steps[stop.step - 1];
  if (!step || (stop.lacksTarget && !flow.isReviewers && !('expect' in step || 'expectNot' in step))) return [];
  const detail = `${JSON.stringify(flow.steps)}\n\n${excerpt(stop.why, LONGEST_FAULT)}`;
  return [{ kind: 'dropped-flow', path: null, subject: flow.name, detail }];
}

function untriedControls(all: Judged[], onBase: UiCheck[]): Suspicion[] {
  const known = new Set(onBase.flatMap(({ controls, controlsAtEnd = [] }) => [...controls, ...controlsAtEnd]));
  const isNew = (control: string) => !known.has(control);
  const checks = all.flatMap(({ head, flow }) => (flow?.source === 'dropped' || head.stop ? [] : head));
  if (checks.some(({ kind, controls }) => kind === 'flow' && controls.some(isNew))) return [];
  const added = new Set(checks.flatMap(({ controls, controlsAtEnd }) => controlsAtEnd ?? controls).filter(isNew));
  return [...added].slice(0, MOST_NAMED).map((subject) => ({ kind: 'untried', path: null, subject, detail: '' }));
}

function refusalIn({ refused }: Seen): string | null {
  return refused.length > 0
    ? `The browser was kept from ${refused.join(', ')}, which \`ui.reach\` does not list.`
    : null;
}

function remarksOn(look: Seen, base: Look | null, all: Judged[], mayScroll: boolean): string[] {
  const scrolling = all.flatMap(({ head, scrolling }) => scrolling.map((text) => `${titleOf(head)}: ${text}`));
  const logged = look.logged.filter((line) => base === look || base?.kind !== 'seen' || !base.logged.includes(line));
  return [
    ...(mayScroll ? scrolling.slice(0, MOST_NAMED).map((text) => `${text} The issue seems to ask for that.`) : []),
    ...logged.map((line) => `An error in the browser's console, on ${line}`),
    refusalIn(look) ?? [],
  ].flat();
}

function describeLook({ checks }: Seen): string {
  const many = (kind: string) => checks.filter((check) => check.kind === kind).length;
  const tests = checks.find(({ kind }) => kind === 'tests')?.name;
  const parts = [count(many('page'), 'page'), tests, many('flow') > 0 && count(many('flow'), 'flow')];
  return `in a browser: ${parts.filter(Boolean).join(', ')}`;
}

export function judgeLooks({ head, base, flows, mayScroll }: Looks): UiEvidence {
  const unreadable = flows.flatMap(({ name, source, problem }): PlayedFlow[] =>
    problem ? [{ name, source, result: 'failed', why: `It cannot be read: ${problem}` }] : [],
  );
  const owners = unreadable.find(({ source }) => source === 'issue');
  if (owners) return notChecked(`the issue's flow "${owners.name}" is not valid. ${owners.why}`);
  if (head.kind !== 'seen') return judgeUnseen(head, base);

  const isBaseKnown = base !== null && isOfTheTree(base);
  const sides = { onHead: head.checks, onBase: base?.kind === 'seen' ? base.checks : [] };
  const all = head.checks.map((check) => {
    const flow = check.kind === 'flow' ? flows.find(({ name }) => name === check.name) : undefined;
    const isRequired = flow !== undefined && flow.source !== 'config' && flow.source !== 'dropped';
    return judgeCheck(compare(check, sides, isRequired), flow, mayScroll);
  });
  const shown = all.filter(({ flow, faults }) => flow?.source !== 'dropped' || faults.length > 0);
  const faults = [
    ...shown.flatMap(({ head, faults }) => faults.map((text) => `${titleOf(head)}: ${excerpt(text, LONGEST_FAULT)}`)),
    ...unreadable.map(({ name, why }) => `flow ${name}: ${why}`),
  ];
  const known = knownFailures(shown, refusalIn(head));
  const isKnownFailure = faults.length === 0 && known.length > 0;
  const why = faults[0] ?? known[0]?.subject;
  return {
    run: runOf(head, describeLook(head), faults.length > 0 ? [...faults, refusalIn(head) ?? []].flat() : [], {
      failingTests: head.failingTests,
      ...(isKnownFailure && { isKnownFailure }),
    }),
    report: {
      state: faults.length > 0 ? 'failed' : isKnownFailure ? 'known failures' : 'passed',
      why: why ? oneLine(firstLine(why), 200) : null,
      screenshots: shown.flatMap(screenshotsOf),
      flows: [...shown.flatMap((each) => (each.flow ? played(each, each.flow, isBaseKnown) : [])), ...unreadable],
    },
    faults,
    suspicions: [...known, ...all.flatMap(droppedFindings), ...(isBaseKnown ? untriedControls(all, sides.onBase) : [])],
    remarks: remarksOn(head, base, shown, mayScroll),
  };
}
