import { join } from 'node:path';
import { linkTargets, unifiedDiff } from '../../adapters/git/diffs.js';
import { isAgentConfig, isRunRecord, protectedMatcher } from '../../domain/evidence/exam/protected.js';
import type { GateReport } from '../../domain/evidence/gate.js';
import { noteAnswer, planAnswer, reviewAnswer } from '../../domain/loop/answers.js';
import type { Attach } from '../../domain/prompts/frame.js';
import {
  type Background,
  type Material,
  planBrief,
  reviewBrief,
  type WritingTask,
  writingBrief,
} from '../../domain/prompts/issue-briefs.js';
import { unfinishedNotice } from '../../domain/prompts/notices.js';
import type { Attempt, CallOutcome } from '../../domain/run/call.js';
import { exclusive } from '../../system/exclusive.js';
import { readIfPresent, writeAtomically } from '../../system/files.js';
import { callAgent, type Question } from '../agent/call.js';
import { type Committed, commitAgentWork } from '../agent/commit.js';
import { type IssueContext, issueOf } from './context.js';
import { uiMaterial } from './ui-gate.js';

export interface Written extends Committed {
  /** The agent's own word on what it did. */
  note: string;
}

function materialOf(context: IssueContext, background: Background, attach: Attach): Material {
  return {
    issue: issueOf(context),
    background,
    rules: context.request.settings,
    ui: uiMaterial(context, background.plannedUi),
    attach,
  };
}

function askReadOnly<T>(
  context: IssueContext,
  attempt: Attempt,
  question: Pick<Question<T>, 'format' | 'brief' | 'images'>,
) {
  const { folder, request } = context;
  return exclusive(folder.work, () =>
    callAgent(context, attempt, { ...question, access: 'read', issue: request.issue }),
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
  const screenshots = gate.ui?.screenshots.map(({ path }) => path) ?? [];
  const ui = screenshots.length > 0 ? uiMaterial(context, background.plannedUi) : null;
  const { title, body, criteria } = issueOf(context);
  const quotable = [
    `${title}\n${body}`,
    ...criteria.map(({ text }) => text),
    ...background.guidance,
    ...attempt.guidance,
  ];
  const format = reviewAnswer([...criteria, ...(ui?.criteria ?? [])], gate, quotable);
  return askReadOnly(context, attempt, { format, brief, images: [...screenshots, ...(ui?.designs ?? [])] });
}

export function writeCode(
  context: IssueContext,
  attempt: Attempt,
  background: Background,
  task: WritingTask,
): Promise<CallOutcome<Written>> {
  const { folder, request } = context;
  const salvage = join(folder.dir, `unfinished-${attempt.round}-${attempt.from}`);
  const brief = (attach: Attach) => {
    const notices = [...background.notices, readIfPresent(salvage) ?? []].flat();
    return writingBrief(materialOf(context, { ...background, notices }, attach), task);
  };
  const message = `chore: round ${attempt.round}, ${task.role} by ${attempt.agent}`;
  return exclusive(folder.work, async () => {
    const { protect, allow } = request.settings;
    const linked = await linkTargets(context.repository, background.base, isAgentConfig);
    const isProtected = protectedMatcher({ protect: [...protect, ...linked], allow });
    const outcome = await callAgent(context, attempt, {
      access: 'edit',
      format: noteAnswer,
      issue: request.issue,
      controlData: Object.values(background.gates),
      brief,
    });
    if (outcome.kind === 'timeout') {
      const { commit, changed } = await commitAgentWork(context, attempt, {
        message,
        at: Date.now(),
        isProtected,
        unfinished: true,
      });
      if (changed.length === 0) return outcome;
      const patch = join(folder.attachments, `${attempt.step}-unfinished.diff`);
      writeAtomically(patch, context.redact(`${await unifiedDiff(context.repository, attempt.from, commit)}\n`));
      writeAtomically(salvage, unfinishedNotice(patch));
      return { ...outcome, detail: `${outcome.detail}; its unfinished work is commit ${commit.slice(0, 8)}` };
    }
    if (outcome.kind !== 'answer') return outcome;
    const note = outcome.answer.kind === 'valid' ? outcome.answer.value : '';
    const committed = await commitAgentWork(context, attempt, {
      message,
      at: outcome.endedAt,
      isProtected,
      isKept: (path) => !isRunRecord(path),
    });
    return { ...outcome, answer: { kind: 'valid', value: { ...committed, note } } };
  });
}
