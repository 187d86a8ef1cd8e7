import { recentSubjects } from '../../adapters/git/commits.js';
import { linkTargets, unifiedDiff } from '../../adapters/git/diffs.js';
import { isAgentConfig, isRunRecord, protectedMatcher } from '../../domain/evidence/exam/protected.js';
import type { GateReport } from '../../domain/evidence/gate.js';
import { planAnswer, reviewAnswer } from '../../domain/loop/answers.js';
import { type Handover, handoverAnswer } from '../../domain/loop/handover.js';
import type { Attach } from '../../domain/prompts/frame.js';
import {
  type Background,
  type Material,
  planBrief,
  reviewBrief,
  type WritingTask,
  writingBrief,
} from '../../domain/prompts/issue-briefs.js';
import { UNFINISHED_NOTICE } from '../../domain/prompts/notices.js';
import type { Attempt, CallOutcome } from '../../domain/run/call.js';
import { exclusive } from '../../system/exclusive.js';
import { callAgent, type Question } from '../agent/call.js';
import { type Committed, commitAgentWork } from '../agent/commit.js';
import { unfinishedFor, unfinishedRef, withEditsKept } from '../agent/unfinished.js';
import { checkCommandFor, checkTool } from './check-command.js';
import { type IssueContext, issueOf } from './context.js';
import { imagesOf } from './images.js';
import { prerequisitesOf } from './prerequisite-notes.js';
import { picturesToAttach, uiMaterial } from './ui-material.js';

export type HandedOver = Committed & Handover;

function materialOf(context: IssueContext, background: Background, attach: Attach): Material {
  return {
    issue: issueOf(context),
    background,
    rules: context.request.settings,
    ui: uiMaterial(context, background),
    prerequisites: prerequisitesOf(context),
    images: imagesOf(context),
    attach,
  };
}

const imageFiles = (context: IssueContext) => imagesOf(context).flatMap(({ path }) => path ?? []);

function askReadOnly<T>(
  context: IssueContext,
  attempt: Attempt,
  question: Pick<Question<T>, 'format' | 'brief' | 'images'>,
) {
  const { folder, request } = context;
  const images = [...imageFiles(context), ...(question.images ?? [])];
  return exclusive(folder.work, () =>
    callAgent(context, attempt, { ...question, images, access: 'read', issue: request.issue }),
  );
}

export function planIssue(context: IssueContext, attempt: Attempt, background: Background) {
  const brief = (attach: Attach) => planBrief(materialOf(context, background, attach));
  return askReadOnly(context, attempt, { format: planAnswer, brief });
}

export function reviewChange(context: IssueContext, attempt: Attempt, background: Background, gate: GateReport) {
  const brief = async (attach: Attach) => {
    const diff = await unifiedDiff(context.repository, background.base, attempt.from);
    return reviewBrief(materialOf(context, background, attach), { diff, gate });
  };
  const screenshots = gate.ui ? picturesToAttach(gate.ui) : [];
  const ui = screenshots.length > 0 ? uiMaterial(context, background) : null;
  const { title, body, criteria } = issueOf(context);
  const quotable = [`${title}\n${body}`, ...criteria.map(({ text }) => text), ...attempt.guidance];
  const format = reviewAnswer(criteria, gate, quotable, ui?.criteria);
  return askReadOnly(context, attempt, { format, brief, images: [...screenshots, ...(ui?.designs ?? [])] });
}

export function writeCode(
  context: IssueContext,
  attempt: Attempt,
  background: Background,
  task: WritingTask,
): Promise<CallOutcome<HandedOver>> {
  const { folder, request } = context;
  const message = `chore: round ${attempt.round}, ${task.role} by ${attempt.agent}`;
  return exclusive(folder.work, async () => {
    const { protect, allow } = request.settings;
    const linked = await linkTargets(context.repository, background.base, isAgentConfig);
    const isProtected = protectedMatcher({ protect: [...protect, ...linked], allow });
    const edits = await unfinishedFor(context, attempt);
    const notices = [...background.notices, ...(edits ? [UNFINISHED_NOTICE] : [])];
    const brief = async (attach: Attach) => {
      const log = await recentSubjects(context.repository, background.base);
      const material = materialOf(context, { ...background, notices }, attach);
      const checkCommand = request.settings.hardGate ? checkCommandFor(context) : undefined;
      return writingBrief({ ...material, checkCommand }, task, log);
    };
    const outcome = await callAgent(context, attempt, {
      edits,
      access: 'edit',
      images: imageFiles(context),
      format: handoverAnswer,
      issue: request.issue,
      controlData: Object.values(background.gates),
      brief,
      equip: request.settings.hardGate ? checkTool(context, background, attempt.guidance) : undefined,
    });
    if (outcome.kind !== 'answer') return withEditsKept(context, attempt, outcome);
    const handover = outcome.answer.kind === 'valid' ? outcome.answer.value : { note: '' };
    const committed = await commitAgentWork(context, attempt, {
      base: background.base,
      message,
      at: outcome.endedAt,
      isProtected,
      isKept: (path) => !isRunRecord(path),
    });
    if (edits) await context.repository.run(['update-ref', '-d', unfinishedRef(context)]);
    return { ...outcome, answer: { kind: 'valid', value: { ...committed, ...handover } } };
  });
}
