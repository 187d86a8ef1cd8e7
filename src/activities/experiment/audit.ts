import { unifiedDiff } from '../../adapters/git/diffs.js';
import { jobFiles } from '../../adapters/jobs/job.js';
import { readLog } from '../../adapters/jobs/log-file.js';
import { auditAnswer, refusalIn } from '../../domain/experiment/answers.js';
import { commandsOf } from '../../domain/experiment/scope.js';
import type { Audit } from '../../domain/experiment/trial.js';
import { auditBrief, type Claim } from '../../domain/prompts/audit-brief.js';
import type { Attempt, CallOutcome } from '../../domain/run/call.js';
import { patchesOf } from '../../domain/text/diff.js';
import { agentNamed, callAgent } from '../agent/call.js';
import { OUTPUT } from '../agent/reply.js';
import type { ExperimentContext } from './context.js';
import { inLane } from './lanes.js';

const LONGEST_LOG = 64 * 1024;

/** A custom agent need not know this role. It is neither asked again nor dropped for that. */
function ofCustomAgent(
  { folder, request }: ExperimentContext,
  { agent, step, deadlineMs }: Attempt,
  outcome: CallOutcome<Audit>,
): CallOutcome<Audit> {
  const { kind, usage, durationMs } = outcome;
  const isMute = kind === 'answer' && outcome.answer.kind === 'invalid';
  // One that never started, or that the run's time budget stopped, has had no chance to object.
  const hasFailed =
    kind === 'fault' ||
    (kind === 'unusable' && durationMs > 0) ||
    (kind === 'timeout' && deadlineMs >= request.settings.timeouts.agentMs);
  if (!isMute && !hasFailed) return outcome;
  const reason = `${agent} ${isMute ? 'did not say whether it is genuine' : 'failed in that role'}`;
  const value = refusalIn(readLog(jobFiles(folder.job(step)).stdout(OUTPUT), LONGEST_LOG)) ?? { genuine: null, reason };
  return {
    kind: 'answer',
    answer: { kind: 'valid', value },
    conversation: null,
    endedAt: Date.now(),
    usage,
    durationMs,
  };
}

/** Has an agent read the change from `claim.base` to the commit that its checkout holds. */
export function auditChange(run: ExperimentContext, attempt: Attempt, claim: Claim): Promise<CallOutcome<Audit>> {
  const { research } = run.request;
  return inLane(run, attempt, async (context) => {
    const outcome = await callAgent(context, attempt, {
      access: 'read',
      format: auditAnswer,
      issue: research.tag,
      controlData: [...research.allowed, ...commandsOf(research)],
      brief: async (attach) =>
        auditBrief(research, claim, patchesOf(await unifiedDiff(context.repository, claim.base, attempt.from)), attach),
    });
    return agentNamed(context, attempt.agent).kind === 'custom' ? ofCustomAgent(context, attempt, outcome) : outcome;
  });
}
