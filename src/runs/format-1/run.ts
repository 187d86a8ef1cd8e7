import type { Lab } from '../../domain/experiment/lab.js';
import type { Research } from '../../domain/experiment/research.js';
import type { Carry } from '../../domain/loop/request.js';
import type { Usage } from '../../domain/run/agent-reply.js';
import type { Membership, RunRequest, Signed } from '../../domain/run/request.js';
import type { Ending } from '../../domain/run/result.js';
import { remedyFor } from '../../domain/run/rotation.js';
import type { BaseView } from '../../domain/run/view.js';
import { type Decision, firstState, PAUSED_BY_PERSON, type RunState } from '../../domain/state/run.js';
import { applyToRun, type RunEvent } from '../../domain/state/run-events.js';
import { UI_DEFAULTS } from '../../domain/ui/settings.js';
import { callsOf, lastStepNumber, WRITING_CALLS } from './jobs.js';
import type { Past } from './past.js';
import { upgradedCarry, upgradedLab, upgradedResearch } from './shapes.js';

/** `others` was the siblings' spend from a batch to its child, and the child's own the other way. */
export type OldMembership = Omit<Membership, 'siblingsSpend'> & { others: Usage };

type OldState<V extends BaseView> = Pick<
  RunState<V>,
  'view' | 'steps' | 'roster' | 'guidance' | 'aborted' | 'decision' | 'clockStart'
> & {
  others: Usage | null;
  paused: boolean;
};

interface OldParts {
  batch: OldMembership;
  research: Research;
  resume: { carry?: Carry | null; lab?: Lab | null } | null;
}

function membershipOf({ others, ...batch }: OldMembership): Membership {
  return { siblingsSpend: others, ...batch };
}

export function requestOf<R extends RunRequest>(past: Past): R {
  const [{ request: old }] = past.args<[Signed<R & Partial<OldParts>>]>();
  const { carry, lab } = old.resume ?? {};
  const request = {
    ...old,
    settings: { ...old.settings, ui: { ...UI_DEFAULTS, ...old.settings.ui } },
    ...(old.research && { research: upgradedResearch(old.research) }),
    ...(carry && { resume: { carry: upgradedCarry(carry) } }),
    ...(lab && { resume: { lab: upgradedLab(lab) } }),
  };
  return request.batch ? { ...request, batch: membershipOf(request.batch) } : request;
}

function atStart<V extends BaseView, W>(past: Past, request: RunRequest, firstView: V): RunState<V, W> {
  const first = firstState<V, W>(firstView, request, past.startedAt);
  const old = past.handedOn<{ state: OldState<V> }>()?.state;
  if (!old) return first;
  const { others, paused, ...same } = old;
  return { ...first, ...same, spendElsewhere: others, pause: paused ? PAUSED_BY_PERSON : null };
}

function signalEvents(past: Past, { batch }: RunRequest): { id: number; event: RunEvent }[] {
  const plain: Record<string, RunEvent> = {
    pause: { type: 'pause-asked', why: PAUSED_BY_PERSON },
    resume: { type: 'resume-asked' },
    abort: { type: 'abort-asked' },
  };
  const shares = past.signals<[OldMembership?]>('share').flatMap(({ id, args: [news] }) => {
    return news && news.key === batch?.key
      ? { id, event: { ...membershipOf(news), type: 'batch-heard' } as const }
      : [];
  });
  const guidance = past.signals<[unknown]>('steer').flatMap(({ id, args: [text] }) => {
    return typeof text === 'string' && text.trim() ? { id, event: { type: 'steered', text } as const } : [];
  });
  const others = Object.entries(plain).flatMap(([name, event]) => past.signals(name).map(({ id }) => ({ id, event })));
  return [...shares, ...guidance, ...others].sort((a, b) => a.id - b.id);
}

/** How long the run has been paused, or has waited for a decision. The time budget leaves that out. */
function personAwaitedMs(past: Past): number {
  const views = past.published<BaseView>('view');
  const isAwaiting = ({ status, reason }: BaseView) =>
    status === 'paused' || (status === 'waiting' && /^(approval of|your word on) /.test(reason ?? ''));
  return views.reduce(
    (sum, { at, value }, index) => sum + (isAwaiting(value) ? (views[index + 1]?.at ?? past.now) - at : 0),
    0,
  );
}

/** The last word that a person gave after a place in history, while the run was asking for one. */
export function decisionAfter(past: Past, place: number): Decision | null {
  const views = past.published<BaseView>('view');
  const wasAsked = (at: number) => views.findLast(({ id }) => id < at)?.value.awaitsDecision;
  const last = past.signals('approve', 'reject').findLast(({ id }) => id > place && wasAsked(id));
  return last ? (last.name === 'approve' ? 'approve' : 'reject') : null;
}

/** The ending that the run had begun to tell of, if any. */
function endingOf(past: Past): Ending | null {
  const told = past.activities<[string, string, Ending]>('notify').find(({ args }) => args[1] === 'end')?.args[2];
  const ending = told ?? past.activities<[string, Ending]>('closeIssueRun', 'closeExperiment')[0]?.args[1];
  if (!ending) return null;
  const { status, reason } = ending;
  return status === 'aborted' && reason?.startsWith('a person ')
    ? { status, reason, declined: true }
    : { status, reason };
}

function droppedIn({ settings }: RunRequest, { notes }: BaseView): Record<string, string> {
  const reasons = settings.agents.flatMap(({ name }) => {
    const start = `${name} was dropped: `;
    return notes.filter((note) => note.startsWith(start)).map((note) => [name, note.slice(start.length)]);
  });
  return Object.fromEntries(reasons);
}

function benchings(past: Past, { settings }: RunRequest): RunEvent[] {
  return callsOf(past).flatMap(({ args: [, { agent }], done }) => {
    if (done?.result.kind !== 'rate-limit') return [];
    const remedy = remedyFor(done.result, 1, settings);
    return remedy.kind === 'bench' ? [{ type: 'agent-benched', agent, until: done.at + remedy.forMs }] : [];
  });
}

/** What every kind of run takes along. It shows as running until it is back at the place where it waited. */
export function runStateOf<V extends BaseView, W>(past: Past, request: RunRequest, firstView: V): RunState<V, W> {
  const start = atStart<V, W>(past, request, firstView);
  const events = [...signalEvents(past, request).map(({ event }) => event), ...benchings(past, request)];
  const state = events.reduce((now, event) => applyToRun(now, event, request), start);
  const view = past.published<V>('view').at(-1)?.value ?? state.view;
  const guidanceUsed = callsOf(past)
    .filter(({ name, done }) => WRITING_CALLS.includes(name) && done?.result.kind === 'answer')
    .reduce((sum, { args: [, attempt] }) => sum + attempt.guidance.length, 0);
  return {
    ...state,
    view: { ...view, status: 'running', reason: null },
    steps: Math.max(state.steps, lastStepNumber(past)),
    roster: { ...state.roster, dropped: { ...state.roster.dropped, ...droppedIn(request, view) } },
    guidance: state.guidance.slice(guidanceUsed),
    aborted: state.aborted || past.isCancelled,
    clockStart: state.clockStart + personAwaitedMs(past),
    ending: endingOf(past),
  };
}
