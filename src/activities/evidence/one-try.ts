// One try of some gates on one commit, in the gates' checkout.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathsEditedSinceReset } from '../../adapters/git/edits.js';
import { entriesOf } from '../../adapters/git/git.js';
import {
  clearReports,
  collectingEnv,
  JAVA_BUILDS,
  JAVA_REPORTS,
  readResults,
} from '../../adapters/test-results/index.js';
import { type Gates, isTestGate } from '../../domain/evidence/gate.js';
import { numbered, type Outcome } from '../../domain/evidence/outcome.js';
import type { TestResult } from '../../domain/evidence/test-result.js';
import type { Environment } from '../../system/environment.js';
import { remembered } from '../../system/files.js';
import { checkoutAt, type RunContext } from '../run/context.js';
import { readyGatesCheckout } from '../workspace/checkouts.js';
import { type CommandRun, excerptOf } from '../workspace/commands.js';
import { runInTurn } from '../workspace/turns.js';

export interface Try {
  step: string;
  commit: string;
  gates: Gates;
  /** Without it, only a report that a gate writes by itself is read. */
  collects: boolean;
  /** Commands that the next need not wait for. */
  inBackground?: string[];
  listsRewritten?: boolean;
  deadlineMs?: number;
  /** The caller has brought the checkout to the commit. */
  isReady?: boolean;
  /** No other run's gates may run meanwhile. */
  isAlone?: boolean;
}

export interface Tried {
  /** Where the set-up failed, each gate has its result. */
  outcomes: Outcome[];
  isSetUp: boolean;
  /** The tracked files that the gates changed. */
  rewritten: string[];
  /** Another run's gates ran meanwhile. */
  hadCompany?: boolean;
}

export function outcomeOf(run: CommandRun, tests: TestResult[] | null = null): Outcome {
  const { name, command, exitCode, durationMs, logFile } = run;
  return { name, command, exitCode, durationMs, logFile, output: excerptOf(run), tests, flaky: [] };
}

async function attempt(context: RunContext, { step, commit, gates, ...options }: Try): Promise<Tried> {
  const { folder, redact } = context;
  const failedSetup = options.isReady ? null : await readyGatesCheckout(context, step, commit);
  if (failedSetup) {
    const outcomes = Object.entries(gates).map(([name, command]) => outcomeOf({ ...failedSetup, name, command }));
    return { outcomes, isSetUp: false, rewritten: [] };
  }
  const names = Object.keys(gates);
  const checkout = checkoutAt(context, folder.gates);
  const { git } = checkout;
  const lacksJava = !(await git.run(['ls-files', '--', ...JAVA_BUILDS]));
  const trackedReports = lacksJava ? [] : entriesOf(await git.run(['ls-files', '-z', '--', JAVA_REPORTS]));
  const collection = (name: string) => ({
    dir: join(folder.job(step), `reports-${names.indexOf(name)}`),
    checkout: folder.gates,
    lacksJava,
  });
  const prepare = (env: Environment) => {
    if (!lacksJava) clearReports(folder.gates, trackedReports);
    const inject = (name: string) => options.collects && isTestGate(name, gates[name] ?? '');
    return Object.fromEntries(names.map((name) => [name, collectingEnv(collection(name), env, inject(name))]));
  };
  const { inBackground, deadlineMs, isAlone } = options;
  const job = { step, dir: folder.gates, commands: gates, inBackground, deadlineMs, prepare };
  const { runs, hadCompany } = await runInTurn(context, job, isAlone);
  const outcomes = runs.map((run) => {
    const ran = { from: run.endedAt - run.durationMs, to: run.endedAt };
    const tests = options.inBackground?.includes(run.command) ? null : readResults(collection(run.name), ran, redact);
    return outcomeOf(run, tests && numbered(tests));
  });
  const rewritten = options.listsRewritten && runs.length > 0 ? await pathsEditedSinceReset(checkout) : [];
  return { outcomes, isSetUp: true, rewritten, hadCompany };
}

/** Its result is recorded, so a retry that finds the checkout moved on does not read it again. */
export async function tryGates(context: RunContext, request: Try): Promise<Tried> {
  const tried = await remembered(context.folder.evidence(request.step), () => attempt(context, request));
  // The runners wrote these, so no secret in them is masked.
  for (const index of Object.keys(request.gates).keys()) {
    rmSync(join(context.folder.job(request.step), `reports-${index}`), { recursive: true, force: true });
  }
  return tried;
}
