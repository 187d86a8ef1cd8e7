// The gates on the base. The runs of a batch share one result.
import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { hasJob } from '../../adapters/jobs/index.js';
import { type Gates, gatesNeededFor, testGatesOf } from '../../domain/evidence/gate.js';
import { hasTimedOut, isRed, type Outcome } from '../../domain/evidence/outcome.js';
import type { IssueRequest } from '../../domain/loop/request.js';
import { digest } from '../../system/digest.js';
import { exclusive } from '../../system/exclusive.js';
import { readRecord, writeAtomically } from '../../system/files.js';
import { judgedFolders, type RunContext, workspaceOf } from '../run/context.js';
import { readyGatesCheckout } from '../workspace/checkouts.js';
import type { Prepared } from '../workspace/prepare.js';
import { runAndConfirm } from './confirm.js';

interface Baseline {
  outcomes: Outcome[];
  /** The run or batch that made it. */
  by: string;
}

export interface Wanted {
  step: string;
  base: string;
  names: string[];
  /** Another run's green result will not do, since the machine may have changed. */
  mustBeOwn?: boolean;
}

const KEPT_MS = 24 * 60 * 60_000;

function share(dir: string, file: string, baseline: Baseline): void {
  mkdirSync(dir, { recursive: true });
  for (const old of readdirSync(dir).map((name) => join(dir, name))) {
    if (Date.now() - (statSync(old, { throwIfNoEntry: false })?.mtimeMs ?? 0) > KEPT_MS) rmSync(old, { force: true });
  }
  writeAtomically(file, JSON.stringify(baseline));
}

/** Where the results of these gates on `base` are kept, and which of them a run may use. */
function recordsOf(context: RunContext, gates: Gates, { base, mustBeOwn }: Pick<Wanted, 'base' | 'mustBeOwn'>) {
  const { folder, request } = context;
  const { setup, copy, timeouts } = request.settings;
  const key = digest(
    JSON.stringify([request.project.dir, judgedFolders(context)[0], base, gates, setup, copy, timeouts.gateMs]),
    32,
  );
  const by = request.batch?.key ?? request.key;
  const usable = (file: string) => {
    const found = readRecord<Baseline>(file);
    return found && (found.by === by || (!mustBeOwn && !found.outcomes.some(isRed))) ? found : null;
  };
  return { own: folder.evidence(`baseline-${key}`), shared: join(folder.baselines, `${key}.json`), by, usable };
}

/** Whether `runBaseline` has tests to run. A continued run may also have a job to collect. */
export function lacksBaseline(context: RunContext<IssueRequest>, { base, gates }: Prepared): boolean {
  const tests = gatesNeededFor(gates, testGatesOf(gates));
  const { shared, usable } = recordsOf(context, tests, { base });
  return Object.keys(tests).length > 0 && (Boolean(context.request.resume?.carry) || !usable(shared));
}

/** Empty where the base cannot be set up. The caller holds the gates' checkout. */
export async function baselineOf(context: RunContext, wanted: Wanted): Promise<Outcome[]> {
  const [{ folder }, { step, base, names, mustBeOwn }] = [context, wanted];
  const gates = gatesNeededFor(workspaceOf(context).gates, names);
  if (Object.keys(gates).length === 0) return [];
  const { own, shared, by, usable } = recordsOf(context, gates, wanted);
  return exclusive(shared, async () => {
    // A job that an earlier attempt began may still be using the checkout.
    const hasBegun = hasJob(folder.job(step)) || hasJob(folder.job(`${step}-setup`));
    const known = usable(own) ?? (hasBegun ? null : usable(shared));
    if (known) {
      if (!existsSync(own) || mustBeOwn) writeAtomically(own, JSON.stringify(known));
      return known.outcomes;
    }
    const doubting = { isSurprising: (each: Outcome) => isRed(each) && !hasTimedOut(each), mayBeDisturbed: () => true };
    const { outcomes, isSetUp } = await runAndConfirm(context, { step, commit: base, gates, collects: true }, doubting);
    if (!isSetUp) return [];
    share(folder.baselines, shared, { outcomes, by });
    writeAtomically(own, JSON.stringify({ outcomes, by }));
    return outcomes;
  });
}

/** Runs while the first agent works. A failure here is met again, and reported, by the first gate. */
export function runBaseline(context: RunContext, { step, base }: { step: string; base: string }): Promise<void> {
  return exclusive(context.folder.gates, async () => {
    await baselineOf(context, { step, base, names: testGatesOf(workspaceOf(context).gates) });
    await readyGatesCheckout(context, step, base);
  });
}
