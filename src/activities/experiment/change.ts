import { experimentSubject } from '../../domain/delivery/commit-message.js';
import type { Gates } from '../../domain/evidence/gate.js';
import { hypothesisAnswer } from '../../domain/experiment/answers.js';
import type { Lab } from '../../domain/experiment/lab.js';
import { commandsOf } from '../../domain/experiment/scope.js';
import type { Trial } from '../../domain/experiment/trial.js';
import { type Breakage, experimentBrief, repairBrief } from '../../domain/prompts/experiment-briefs.js';
import type { Attempt, CallOutcome } from '../../domain/run/call.js';
import { describeLeak } from '../../domain/secrets/leaks.js';
import { globMatcher } from '../../domain/text/globs.js';
import { oneLine } from '../../domain/text/text.js';
import { callAgent, type Question } from '../agent/call.js';
import { commitAgentWork } from '../agent/commit.js';
import { withEditsKept } from '../agent/unfinished.js';
import { leaksIn } from '../evidence/leaks.js';
import { shownDiff } from '../workspace/hidden.js';
import type { ExperimentContext } from './context.js';
import { inspect } from './inspect.js';
import { inLane, setUpLane } from './lanes.js';
import { openCasesSections } from './rubric.js';

function change(
  run: ExperimentContext,
  attempt: Attempt,
  work: { best: string; hypothesis: string | null } & Pick<Question<string>, 'brief' | 'template'>,
): Promise<CallOutcome<Trial>> {
  const { repository } = run;
  const { research } = run.request;
  return inLane(run, attempt, async (context) => {
    await setUpLane(context, attempt);
    const outcome = await callAgent(context, attempt, {
      ...work,
      access: 'edit',
      format: hypothesisAnswer,
      issue: research.tag,
      controlData: [...research.allowed, ...research.forbidden, ...commandsOf(research)],
    });
    if (outcome.kind !== 'answer') return withEditsKept(context, attempt, outcome);
    const hypothesis = work.hypothesis ?? (outcome.answer.kind === 'valid' ? outcome.answer.value : '');
    const message = `${experimentSubject(hypothesis)}${work.hypothesis === null ? '' : ' (repair)'}`;
    const isAllowed = globMatcher(research.allowed);
    // Only litter is undone: an edit that is out of bounds has the whole experiment discarded.
    const {
      commit,
      tree,
      undone: litter,
      intruding,
    } = await commitAgentWork(context, attempt, {
      message,
      at: outcome.endedAt,
      isProtected: (path, { isNew }) => isNew && !isAllowed(path),
      leavesBranch: true,
    });
    const [leak] = await leaksIn(context, attempt.from, commit);
    if (leak) {
      // Even a discarded experiment is on a branch, so this one counts as never made.
      const unmade = { commit: attempt.from, tree: await repository.treeOf(attempt.from), netLines: 0 };
      return { ...outcome, answer: { kind: 'valid', value: { ...unmade, hypothesis, trespass: describeLeak(leak) } } };
    }
    const value = { commit, tree, hypothesis, litter, ...(await inspect(context, work.best, commit)) };
    if (intruding[0]) value.trespass = oneLine(`${intruding[0]} is forbidden, or part of the evaluator`, 200);
    return { ...outcome, answer: { kind: 'valid', value } };
  });
}

export function proposeExperiment(context: ExperimentContext, attempt: Attempt, lab: Lab, lanes: number) {
  const { lastChange } = lab;
  return change(context, attempt, {
    best: lab.tip,
    hypothesis: null,
    async brief(attach) {
      const lastDiff = lastChange ? await shownDiff(context, lastChange.from, lastChange.to) : '';
      const cases = openCasesSections(context, lab, attach);
      return experimentBrief(
        context.request.research,
        lab,
        { lastDiff, cases, lane: attempt.lane ?? 0, lanes },
        attach,
      );
    },
  });
}

export function repairExperiment(
  context: ExperimentContext,
  attempt: Attempt,
  input: { best: string; hypothesis: string; breakage: Breakage; guards: Gates },
) {
  const brief = () => repairBrief(context.request.research, input);
  return change(context, attempt, { ...input, template: 'repair', brief });
}
