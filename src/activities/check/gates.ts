// Set-up and the gates, one job each, so that each result is told as it comes.
import { hasJob } from '../../adapters/jobs/index.js';
import { jobFiles } from '../../adapters/jobs/job.js';
import { type CheckedStep, type CheckProgress, stepOf } from '../../domain/evidence/check.js';
import { type Gates, gatesNeededFor, isTestGate } from '../../domain/evidence/gate.js';
import {
  failuresOf,
  hasTimedOut,
  isRed,
  newFailures,
  type Outcome,
  outcomeNamed,
} from '../../domain/evidence/outcome.js';
import { outcomeOf, tryGates } from '../evidence/one-try.js';
import { projectIn, type RunContext } from '../run/context.js';
import { ensureSetUp, resetGatesCheckout, setupCommand, writeExcludes } from '../workspace/checkouts.js';
import type { Trees } from './prepare.js';

export type Tell = (progress: CheckProgress) => void;

/** Null where there was nothing to do. */
export async function setUp(context: RunContext, commit: string, tell: Tell): Promise<CheckedStep | null> {
  const { folder } = context;
  await resetGatesCheckout(context, commit);
  const project = projectIn(context, folder.gates);
  writeExcludes(context, project);
  const [command, began, job] = [setupCommand(context, project), Date.now(), folder.job('head-setup')];
  if (command) tell({ kind: 'doing', what: 'setup' });
  const failed = await ensureSetUp(context, folder.gates, project, 'head');
  if (!command || !hasJob(job)) return null;
  const passed = { exitCode: 0, durationMs: Date.now() - began, endedAt: Date.now(), output: '' };
  const step = stepOf(
    outcomeOf(failed ?? { name: 'setup', command, ...passed, logFile: jobFiles(job).stdout('01-setup') }),
  );
  tell({ kind: 'step', step });
  return step;
}

async function runGate(context: RunContext, step: string, commit: string, gates: Gates) {
  const first = { step, commit, gates, isReady: true, listsRewritten: true };
  const tried = await tryGates(context, { ...first, collects: true });
  // As in a run, collecting results never turns a gate red.
  const mayBeDisturbed = (outcome: Outcome) =>
    isTestGate(outcome.name, outcome.command) &&
    isRed(outcome) &&
    !hasTimedOut(outcome) &&
    !failuresOf(outcome).some(({ title }) => title);
  if (!tried.outcomes.some(mayBeDisturbed)) return tried;
  const plain = await tryGates(context, { ...first, step: `${step}-plain`, collects: false });
  return plain.outcomes.some(isRed) ? tried : plain;
}

/** The checkout holds `commit`, set up. */
export async function runGates(context: RunContext, commit: string, gates: Gates, tell: Tell) {
  const outcomes: Outcome[] = [];
  let rewritten: string[] = [];
  for (const [name, command] of Object.entries(gates)) {
    tell({ kind: 'doing', what: name });
    const tried = await runGate(context, `gate-${outcomes.length + 1}`, commit, { [name]: command });
    for (const outcome of tried.outcomes) tell({ kind: 'step', step: stepOf(outcome) });
    outcomes.push(...tried.outcomes);
    rewritten = tried.rewritten;
  }
  return { outcomes, rewritten };
}

/** Marks the gates that fail only as they do on the base. This moves the checkout. */
export async function againstBase(context: RunContext, trees: Trees, all: Gates, outcomes: Outcome[], tell: Tell) {
  const red = outcomes.filter((outcome) => isRed(outcome) && !hasTimedOut(outcome)).map(({ name }) => name);
  let onBase = outcomes;
  if (red.length > 0 && trees.base !== trees.commit) {
    tell({ kind: 'doing', what: `${red.join(', ')} on the base` });
    const gates = gatesNeededFor(all, red);
    const tried = await tryGates(context, { step: 'base', commit: trees.base, gates, collects: true });
    onBase = tried.isSetUp ? tried.outcomes : [];
  }
  return outcomes.map((head): CheckedStep => {
    const isKnown = red.includes(head.name) && newFailures(head, outcomeNamed(onBase, head.name)).length === 0;
    return { ...stepOf(head), ...(isKnown && { isKnownFailure: true }) };
  });
}
