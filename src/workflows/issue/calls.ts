import type { GateReport } from '../../domain/evidence/gate.js';
import { failingReasons, type Review, withProbes } from '../../domain/evidence/review.js';
import { hasScreenshots, withUnseen } from '../../domain/evidence/ui.js';
import { verdictOn } from '../../domain/evidence/verdict.js';
import type { WritingTask } from '../../domain/prompts/issue-briefs.js';
import type { Reviewed, Written } from '../../domain/state/rounds.js';
import { backgroundOf } from '../../domain/state/work.js';
import { askAgent, resultOfEdits, type Speaker } from '../run/ask-agent.js';
import { activities } from '../run/policies.js';
import type { IssueRun } from './run.js';

function turnOf({ work }: IssueRun, wanted: Speaker) {
  return { round: work.round, stage: `round ${work.round}`, wanted, from: work.head.commit };
}

/** One agent call that may write, and its commit. */
export async function write(run: IssueRun, wanted: Speaker, task: WritingTask): Promise<Written> {
  const turn = { ...turnOf(run, wanted), role: task.role, author: null, askAgain: false, writes: true };
  const answered = await askAgent(run, turn, (call, attempt) =>
    call.writeCode(run.key, attempt, backgroundOf(run.work), task),
  );
  return { ...resultOfEdits(answered), type: 'written', agent: answered.agent, task };
}

/** Probes are run only where nothing else that the reviewer found fails the change. */
async function probed(run: IssueRun, { flows = [], ...review }: Review): Promise<Review> {
  const { round, base, gates, head } = run.work;
  const [{ commit, tree }, { probes }, { guidance }] = [head, review, run.state];
  if (failingReasons(review, run.request.settings.passingScore).length > 0)
    return { ...review, probes: [], ...(flows.length > 0 && { flows }) };
  const [testLabel, flowLabel] = [`round ${round} · probes`, `round ${round} · flow probes`];
  const tests =
    probes.length > 0
      ? await activities(testLabel).runProbes(run.key, { step: run.beginJob(testLabel), commit, tree, gates, probes })
      : [];
  const input = { commit, base, gates, guidance, flows };
  const played =
    flows.length > 0
      ? await activities(flowLabel).playProbes(run.key, { ...input, step: run.beginJob(flowLabel) })
      : [];
  return withProbes(review, [...tests, ...played]);
}

/** Has the head reviewed by another than its author. Null when no valid answer came. */
export async function review(run: IssueRun, wanted: Speaker, gate: GateReport) {
  const { author } = run.work.head;
  const turn = { ...turnOf(run, wanted), role: 'review', author, askAgain: true, writes: false } as const;
  let heard = 0;
  const { agent, conversation, label, answer } = await askAgent(run, turn, (call, attempt) => {
    heard = attempt.guidance.length;
    return call.reviewChange(run.key, attempt, backgroundOf(run.work), gate);
  });
  if (answer.kind === 'invalid') return null;
  const review: Review = {
    ...withUnseen(await probed(run, answer.value), gate),
    heard,
    ...(hasScreenshots(gate) && { sawScreenshots: true }),
    ...(agent === author && { isByAuthor: true }),
  };
  const verdict = verdictOn(gate, review, run.work.challenged, run.request.settings.passingScore);
  const reviewed: Reviewed = { type: 'reviewed', agent, review, verdict };
  return { reviewed, label, conversation };
}
