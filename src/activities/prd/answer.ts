import { existsSync, mkdirSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { loadLibrary } from '../../adapters/agents/prompt-library.js';
import { emptyBase } from '../../adapters/git/commits.js';
import { keepSupervisor } from '../../adapters/jobs/launch.js';
import { prdAnswer, splitAnswer } from '../../domain/prd/answers.js';
import type { PrdRequest } from '../../domain/prd/run.js';
import { prdBrief, splitBrief } from '../../domain/prompts/prd-briefs.js';
import type { Attempt, CallOutcome } from '../../domain/run/call.js';
import { redactText } from '../../domain/text/control-data.js';
import { UserError } from '../../domain/text/problems.js';
import { borrow } from '../../runs/checkouts.js';
import { savedSplit } from '../../runs/saved-split.js';
import { exclusive } from '../../system/exclusive.js';
import { readIfPresent, writeAtomically } from '../../system/files.js';
import type { Home } from '../../system/home.js';
import { createTextFile } from '../../system/text-file.js';
import { callAgent, type Question } from '../agent/call.js';
import { type CallWorkspace, frozen, type RunContext } from '../run/context.js';
import { isAtItsPath } from '../run/project.js';

export type PrdContext = RunContext<PrdRequest>;

/** Makes a checkout to read, on no branch and with no set-up. Gives its commit, or null if there is nothing to ask. */
export function preparePrd(home: Home, context: PrdContext): Promise<{ base: string } | null> {
  const { folder, repository, request } = context;
  return exclusive(folder.work, async () => {
    // An earlier run may have answered since the client looked.
    if (request.task.role === 'split' && savedSplit(home, request.task.name).answer.read()) return null;
    keepSupervisor(folder.jobs);
    if (existsSync(folder.workspace)) return { base: frozen<CallWorkspace>(folder.workspace).base };
    const base = (await repository.commitOf('HEAD')) ?? (await emptyBase(repository));
    await borrow(folder, repository);
    mkdirSync(folder.work, { recursive: true });
    const library = loadLibrary(request.project.dir, request.settings.agents, undefined);
    writeAtomically(folder.workspace, JSON.stringify({ branch: null, base, library } satisfies CallWorkspace));
    return { base };
  });
}

/** A file that has appeared there since the start is left alone, and the PRD goes beside it. */
function writeBeside(file: string, text: string): string {
  const ending = extname(file);
  for (let copy = 1; ; copy++) {
    const path = copy === 1 ? file : `${file.slice(0, file.length - ending.length)}-${copy}${ending}`;
    if (createTextFile(path, text) || readIfPresent(path) === text) return path;
  }
}

/** Asks the run's question and saves the answer. History gets only the PRD's path. */
export function answerPrd(home: Home, context: PrdContext, attempt: Attempt): Promise<CallOutcome<{ path: string }>> {
  const { task } = context.request;
  const ask = <T>(question: Pick<Question<T>, 'format' | 'brief'>, save: (value: T) => string) =>
    exclusive(context.folder.work, async (): Promise<CallOutcome<{ path: string }>> => {
      const outcome = await callAgent(context, attempt, { ...question, access: 'read', issue: '' });
      if (outcome.kind !== 'answer') return outcome;
      const { answer } = outcome;
      return {
        ...outcome,
        answer: answer.kind === 'valid' ? { kind: 'valid', value: { path: save(answer.value) } } : answer,
      };
    });
  if (task.role === 'prd') {
    return ask({ format: prdAnswer, brief: () => prdBrief(task.idea) }, (text) =>
      writeBeside(
        isAtItsPath(context.repository.dir) ? task.file : join(context.folder.dir, basename(task.file)),
        context.redact(text),
      ),
    );
  }
  const saved = savedSplit(home, task.name);
  const material = saved.question.read();
  if (!material) throw new UserError({ cause: "The home's copy of the PRD is gone.", fix: 'Run the split again.' });
  return ask(
    { format: splitAnswer(material.requirements), brief: (attach) => splitBrief(material, attach) },
    (pieces) => {
      saved.answer.write(redactText(pieces, context.redact));
      return task.file;
    },
  );
}
