import { unifiedDiff } from '../../adapters/git/diffs.js';
import { auditAnswer } from '../../domain/experiment/answers.js';
import { commandsOf } from '../../domain/experiment/scope.js';
import type { Audit } from '../../domain/experiment/trial.js';
import { auditBrief, type Claim } from '../../domain/prompts/audit-brief.js';
import type { Attempt, CallOutcome } from '../../domain/run/call.js';
import { patchesOf } from '../../domain/text/diff.js';
import { callAgent, seatOf } from '../agent/call.js';
import type { ExperimentContext } from './context.js';
import { inLane } from './lanes.js';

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
    if (seatOf(context, attempt.agent).kind !== 'custom') return outcome;
    // A custom agent need not know this role. It is neither asked again nor dropped for that.
    const { usage, durationMs } = outcome;
    const unaudited = (reason: string): CallOutcome<Audit> => {
      const answer = { kind: 'valid', value: { genuine: null, reason } } as const;
      return { kind: 'answer', answer, conversation: null, endedAt: Date.now(), usage, durationMs };
    };
    if (outcome.kind === 'fault') return unaudited(`${attempt.agent} failed in that role`);
    const isMute = outcome.kind === 'answer' && outcome.answer.kind === 'invalid';
    return isMute ? unaudited(`${attempt.agent} did not say whether it is genuine`) : outcome;
  });
}
