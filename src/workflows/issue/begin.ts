import type { IssueOutline, IssueStart, Prepared } from '../../activities/types.js';
import { firstDelivery } from '../../domain/delivery/delivery.js';
import { WHOLE_ISSUE } from '../../domain/loop/plan.js';
import { ownerOfRound } from '../../domain/run/rotation.js';
import { askAgent } from '../run/ask-agent.js';
import { activities, quickActivities } from '../run/policies.js';
import { backgroundOf, type IssueRun, publish, type Work } from './work.js';

export async function readIssue(run: IssueRun): Promise<IssueOutline> {
  const issue = await quickActivities('read the issue').readIssue(run.key);
  run.update({ title: issue.title });
  if (issue.criteria === 0)
    run.remark('The issue has no acceptance criteria (checkboxes), so only its text was judged.');
  return issue;
}

function firstWork({ request }: IssueRun, issue: IssueOutline, prepared: Prepared<IssueStart>): Work {
  const { base, commit, tree, target, pinned } = prepared;
  const carry = request.resume?.carry ?? null;
  const hasWork = request.resume !== null && commit !== base;
  const delivery = (hasWork && carry?.delivery) || firstDelivery(request.key, request.pushedBefore);
  const review = carry?.best.tree === tree && carry.issueHash === issue.hash ? carry.best.review : null;
  const unjudged = carry?.best.commit === commit && carry.issueHash === issue.hash ? carry.unjudged : null;
  const round = carry?.round ?? (hasWork ? 1 : 0);
  return {
    base,
    gates: request.settings.gates ? prepared.gates : { ...carry?.gates, ...prepared.gates },
    baseGates: prepared.gates,
    redOnBase: [],
    plannedUi: (hasWork && carry?.plannedUi) || false,
    digest: carry?.digest ?? [],
    notices: [],
    issueHash: issue.hash,
    round,
    lastRound: round + request.settings.maxRounds,
    todo: hasWork ? (carry?.todo ?? []) : [WHOLE_ISSUE],
    head: unjudged
      ? { ...unjudged, gate: null }
      : { commit, tree, author: (hasWork && carry?.best.author) || null, gate: null, review },
    best: (unjudged && carry?.best) || null,
    shelved: null,
    progressedIn: round,
    reviewStands: review !== null && !unjudged,
    challenged: carry?.challenged ?? [],
    triedOnBase: [],
    green: [],
    regated: null,
    accepted: false,
    account: carry?.account ?? [],
    target,
    delivery: { ...delivery, pinned: pinned ?? delivery.pinned, redCi: 0 },
  };
}

/** `gatesReady` settles when the gates' checkout is set up, which happens while the first agent works. */
export async function prepareWorkspace(run: IssueRun, issue: IssueOutline) {
  const prepared = await activities('prepare').prepareIssue(run.key, run.beginJob('prepare'));
  const work = firstWork(run, issue, prepared);
  run.update({ branch: prepared.branch });
  publish(run, work);
  if (prepared.pinned)
    run.say('The branch holds commits that were pushed from elsewhere. They are built on, and kept.');
  for (const note of prepared.notes) run.remark(note);
  const setUp = () =>
    activities('set up the gates').setUpGates(run.key, { step: run.nextStep('gates'), commit: prepared.commit });
  return { work, gatesReady: prepared.needsSetup ? setUp().catch(() => {}) : Promise.resolve() };
}

export async function planWork(run: IssueRun, work: Work, issue: IssueOutline): Promise<void> {
  if (!issue.needsPlan || work.todo[0] !== WHOLE_ISSUE) return;
  const wanted = { agent: ownerOfRound(run.view.agents, work.round + 1), conversation: null };
  const turn = { role: 'plan', round: work.round + 1, stage: 'planning', wanted, author: null } as const;
  const { answer } = await askAgent(
    run,
    { ...turn, from: work.head.commit, askAgain: false, writes: false },
    (call, attempt) => call.planIssue(run.key, attempt, backgroundOf(work)),
  );
  if (answer.kind === 'invalid') return run.say('The plan is unusable, so the issue is one subtask.');
  work.todo = answer.value;
  work.plannedUi = work.todo.some(({ ui }) => ui);
  run.say(`Plan: ${work.todo.map(({ title }, index) => `${index + 1}. ${title}`).join('; ')}`);
}
