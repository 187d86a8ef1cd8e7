import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { countFailingTests } from '../../domain/evidence/failing-tests.js';
import type { GateReport, GateRun, Gates } from '../../domain/evidence/gate.js';
import { isUiOn } from '../../domain/evidence/ui.js';
import { UserError } from '../../domain/text/problems.js';
import { bullets, clip, excerpt } from '../../domain/text/text.js';
import { detectProject } from '../../project/index.js';
import { exclusive } from '../../system/exclusive.js';
import { readRecord, writeAtomically } from '../../system/files.js';
import { type RunContext, workspaceOf } from '../run/context.js';
import { readyGatesCheckout } from '../workspace/checkouts.js';
import { type CommandRun, excerptOf, LONGEST_EXCERPT, runCommands } from '../workspace/commands.js';
import { requireTools } from '../workspace/prepare.js';
import { runUiGate } from './ui-gate.js';

export interface GateInput {
  step: string;
  base: string;
  commit: string;
  /** All that the run has had so far. */
  gates: Gates;
  plannedUi: boolean;
  /** Files that a merge left in conflict. */
  conflicts: string[];
}

const NOT_FOUND = 127;
const LIST_REWRITTEN = {
  '(rewritten files)': 'exec git -c core.fsmonitor=false diff --name-only --ignore-submodules HEAD -- 2>/dev/null',
};

const linesOf = (run: CommandRun | undefined) => run?.output.split('\n').filter(Boolean) ?? [];

function asGateRun(run: CommandRun): GateRun {
  const passed = run.exitCode === 0;
  const failingTests = passed ? null : countFailingTests(run.output);
  return { ...run, passed, failingTests, output: passed ? '' : excerptOf(run) };
}

/** A project may gain gates during a run. It never loses one, and configured gates are the whole list. */
function gatesNow({ request, folder, env }: RunContext, known: Gates): { gates: Gates; inBackground: string[] } {
  const { hardGate, gates: configured } = request.settings;
  if (!hardGate) return { gates: {}, inBackground: [] };
  if (configured) return { gates: configured, inBackground: [] };
  const project = detectProject(folder.gates, env);
  const detected = Object.entries(project.gates);
  const gained = Object.fromEntries(detected.filter(([, command]) => !Object.values(known).includes(command)));
  const inOrder = detected.filter(([name]) => name in gained || name in known);
  return { gates: { ...Object.fromEntries(inOrder), ...known }, inBackground: project.readingLinters };
}

/** The tracked files that the gates rewrite on the base as well, which no agent can help. */
async function rewrittenOnBase(context: RunContext, step: string, base: string): Promise<string[]> {
  const record = join(context.folder.dir, `rewritten-${base}.json`);
  if (!existsSync(record)) {
    const failedSetup = await readyGatesCheckout(context, step, base);
    const commands = { ...workspaceOf(context).gates, ...LIST_REWRITTEN };
    const runs = failedSetup ? [] : await runCommands(context, { step, dir: context.folder.gates, commands });
    writeAtomically(record, JSON.stringify(linesOf(runs.at(-1))));
  }
  return readRecord<string[]>(record) ?? [];
}

/** Gates that rewrite tracked files have tested some other tree than the one that would ship. */
async function objectToRewriting(
  context: RunContext,
  { step, base }: GateInput,
  listing: CommandRun | undefined,
): Promise<string[]> {
  if (linesOf(listing).length === 0) return [];
  const excused = await rewrittenOnBase(context, `${step}-base`, base);
  const paths = linesOf(listing).filter((path) => !excused.includes(path));
  const advice = 'Run them, and keep what they write, so that the tested files are the committed ones.';
  return paths.length > 0
    ? [`The gates rewrite tracked files\n${clip(bullets(paths), LONGEST_EXCERPT)}\n${advice}`]
    : [];
}

async function runEach(context: RunContext, step: string, gates: Gates, inBackground: string[]) {
  if (Object.keys(gates).length === 0) return { runs: [], listing: undefined };
  requireTools(context, context.folder.gates, gates);
  const dir = context.folder.gates;
  const runs = await runCommands(context, { step, dir, commands: { ...gates, ...LIST_REWRITTEN }, inBackground });
  const listing = runs.pop();
  // A linter may have met a file that a running test had made, so only its verdict when alone counts against the tree.
  const doubted = runs.filter(({ command, exitCode }) => exitCode !== 0 && inBackground.includes(command));
  const commands = Object.fromEntries(doubted.map(({ name, command }) => [name, command]));
  const alone = await runCommands(context, { step: `${step}-alone`, dir, commands });
  return { runs: runs.map((run) => asGateRun(alone.find(({ name }) => name === run.name) ?? run)), listing };
}

/** Runs the gates in their checkout, which holds the input's commit. */
export async function runGateCommands(
  context: RunContext,
  input: GateInput,
  failedSetup: CommandRun | null,
): Promise<{ gates: Gates } & Omit<GateReport, 'empty' | 'weakenings'>> {
  const { step, gates: known } = input;
  const { gates, inBackground } = gatesNow(context, known);
  if (failedSetup) return { gates, runs: [asGateRun(failedSetup)], objections: [], remarks: [] };
  const { runs, listing } = await runEach(context, step, gates, inBackground);
  // The first job takes the step's own name, which tells a retry to leave the checkout alone.
  const uiStep = runs.length > 0 ? `${step}-ui` : step;
  const ui = isUiOn(context.request.settings.ui, input.plannedUi) ? await runUiGate(context, uiStep) : null;
  return {
    gates,
    runs: ui?.run ? [...runs, { ...asGateRun(ui.run), failingTests: ui.failingTests }] : runs,
    ui: ui?.report,
    remarks: ui?.remarks ?? [],
    // Last, as it may move the checkout to the base.
    objections: await objectToRewriting(context, input, listing),
  };
}

/** Which of the gates `names` are red on the base too. Those before them run as well, since a test may need the build. */
export function gateBase(
  context: RunContext,
  input: { step: string; base: string; names: string[] },
): Promise<{ name: string }[]> {
  const { step, base, names } = input;
  const gates = Object.entries(workspaceOf(context).gates);
  const commands = Object.fromEntries(gates.slice(0, gates.findLastIndex(([name]) => names.includes(name)) + 1));
  return exclusive(context.folder.gates, async () => {
    if (await readyGatesCheckout(context, step, base)) return [];
    const runs = await runCommands(context, { step, dir: context.folder.gates, commands });
    const red = runs.filter(({ name, exitCode }) => names.includes(name) && exitCode !== 0);
    // A script that is not there may be what the issue asks for; a missing tool is not.
    const broken = red.find(
      ({ exitCode, output }) => exitCode === NOT_FOUND && /: [\w.+-]+: (command )?not found/.test(output),
    );
    if (!broken) return red.map(({ name }) => ({ name }));
    throw new UserError({
      cause: `The ${broken.name} gate cannot start, on the base either: ${excerpt(broken.output.trim(), 600)}\n`,
      fix: 'Install the tool, or set `setup` or `gates` in .autoresearch/config.yaml; then go on with -c.',
    });
  });
}
