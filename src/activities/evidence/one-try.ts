// One try of some gates on one commit, in the gates' checkout.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { clearReports, collectingEnv, readResults } from '../../adapters/test-results/index.js';
import { type Gates, isTestGate } from '../../domain/evidence/gate.js';
import { numbered, type Outcome } from '../../domain/evidence/outcome.js';
import type { TestResult } from '../../domain/evidence/test-result.js';
import type { Environment } from '../../system/environment.js';
import { remembered } from '../../system/files.js';
import type { RunContext } from '../run/context.js';
import { readyGatesCheckout } from '../workspace/checkouts.js';
import { type CommandRun, excerptOf, runCommands } from '../workspace/commands.js';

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
}

export interface Tried {
  /** Where the set-up failed, it stands in for each gate. */
  outcomes: Outcome[];
  isSetUp: boolean;
  /** The tracked files that the gates changed. */
  rewritten: string[];
}

const LISTING = '(rewritten files)';
const LIST_REWRITTEN = 'exec git -c core.fsmonitor=false diff --name-only --ignore-submodules HEAD -- 2>/dev/null';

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
  const collection = (name: string) => ({
    dir: join(folder.job(step), `reports-${names.indexOf(name)}`),
    checkout: folder.gates,
  });
  const prepare = (env: Environment) => {
    clearReports(folder.gates);
    const inject = (name: string) => options.collects && isTestGate(name, gates[name] ?? '');
    return Object.fromEntries(names.map((name) => [name, collectingEnv(collection(name), env, inject(name))]));
  };
  const commands = options.listsRewritten && names.length > 0 ? { ...gates, [LISTING]: LIST_REWRITTEN } : gates;
  const runs = await runCommands(context, {
    step,
    dir: folder.gates,
    commands,
    inBackground: options.inBackground,
    deadlineMs: options.deadlineMs,
    prepare,
  });
  const outcomes = runs.slice(0, names.length).map((run) => {
    const ran = { from: run.endedAt - run.durationMs, to: run.endedAt };
    const tests = options.inBackground?.includes(run.command) ? null : readResults(collection(run.name), ran, redact);
    return outcomeOf(run, tests && numbered(tests));
  });
  const rewritten = runs[names.length]?.output.split('\n').filter(Boolean) ?? [];
  return { outcomes, isSetUp: true, rewritten };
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
