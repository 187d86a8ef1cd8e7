import { exclusive } from '../../adapters/exclusive.js';
import { changedFiles, type FileChange, readBlobs } from '../../adapters/git/diffs.js';
import { detectProject } from '../../config/detect/index.js';
import { inspectExam, isExamFile } from '../../domain/exam/index.js';
import { countFailingTests } from '../../domain/failing-tests.js';
import type { GateReport, GateRun, Gates } from '../../domain/gate.js';
import { UserError } from '../../domain/problems.js';
import { clip, excerpt } from '../../domain/text.js';
import { readyGatesCheckout } from '../checkouts.js';
import { type CommandRun, runCommands } from '../commands.js';
import { type RunContext, workspaceOf } from '../context.js';
import { requireTools } from '../workspace.js';

export interface GateInput {
  step: string;
  base: string;
  commit: string;
  /** All that the run has had so far. */
  gates: Gates;
  /** Files that a merge left in conflict. */
  conflicts: string[];
}

const EXCERPT = 3500;
const MOST_LISTED = 20;
const NOT_FOUND = 127;

function asGateRun(run: CommandRun): GateRun {
  const passed = run.exitCode === 0;
  const failingTests = passed ? null : countFailingTests(run.output);
  return { ...run, passed, failingTests, output: passed ? '' : excerpt(run.output.trim(), EXCERPT) };
}

async function examine(context: RunContext, base: string, changed: FileChange[]) {
  const { repository, request } = context;
  if (request.settings.allowTestChanges) return { weakenings: [], remarks: [] };
  const { gates } = workspaceOf(context);
  const files = changed.filter(({ path }) => isExamFile(path, gates));
  const ids = files.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const blobs = await readBlobs(repository, [`${base}:package.json`, ...ids]);
  const textOf = (name: string | null) => blobs.get(name) ?? null;
  const changes = files.map(({ path, before, after }) => ({ path, before: textOf(before), after: textOf(after) }));
  const manifest = textOf(`${base}:package.json`);
  const { weakenings, remarks } = inspectExam({ changes, gates, manifest, allow: request.settings.allow });
  return {
    weakenings: weakenings.slice(0, MOST_LISTED).map(({ path, problem }) => ({ path, problem: clip(problem, 300) })),
    remarks: remarks.slice(0, MOST_LISTED),
  };
}

async function unresolved({ repository }: RunContext, { commit, conflicts }: GateInput): Promise<string[]> {
  if (conflicts.length === 0) return [];
  const search = ['--literal-pathspecs', 'grep', '-nE', '^(<{7}|>{7}) ', commit, '--', ...conflicts];
  const markers = await repository.ask(search);
  return markers ? [`Conflict markers are left\n${clip(markers.replaceAll(`${commit}:`, ''), EXCERPT)}`] : [];
}

/** A project may gain gates during a run. It never loses one, and configured gates are the whole list. */
function gatesNow(context: RunContext, known: Gates): Gates {
  const { settings } = context.request;
  if (!settings.hardGate) return {};
  if (settings.gates) return settings.gates;
  const detected = Object.entries(detectProject(context.folder.gates, context.env).gates);
  const gained = Object.fromEntries(detected.filter(([, command]) => !Object.values(known).includes(command)));
  const inOrder = detected.filter(([name]) => name in gained || name in known);
  return { ...Object.fromEntries(inOrder), ...known };
}

async function runGateCommands(context: RunContext, { step, commit, gates: known }: GateInput) {
  const failedSetup = await readyGatesCheckout(context, step, commit);
  const gates = gatesNow(context, known);
  if (failedSetup) return { gates, runs: [asGateRun(failedSetup)] };
  requireTools(context, context.folder.gates, gates);
  const dir = context.folder.gates;
  const inBackground = context.request.settings.gates ? [] : detectProject(dir, context.env).readingLinters;
  const runs = await runCommands(context, { step, dir, commands: gates, inBackground });
  // A linter may have met a file that a running test had made, so only its verdict when alone counts against the tree.
  const doubted = runs.filter(({ command, exitCode }) => exitCode !== 0 && inBackground.includes(command));
  const commands = Object.fromEntries(doubted.map(({ name, command }) => [name, command]));
  const alone = await runCommands(context, { step: `${step}-alone`, dir, commands });
  return { gates, runs: runs.map((run) => asGateRun(alone.find(({ name }) => name === run.name) ?? run)) };
}

export function runHardGate(context: RunContext, input: GateInput): Promise<{ gates: Gates; report: GateReport }> {
  return exclusive(context.folder.gates, async () => {
    const changed = await changedFiles(context.repository, input.base, input.commit);
    if (changed.length === 0)
      return { gates: input.gates, report: { empty: true, runs: [], weakenings: [], remarks: [], objections: [] } };
    const [{ gates, runs }, exam, objections] = await Promise.all([
      runGateCommands(context, input),
      examine(context, input.base, changed),
      unresolved(context, input),
    ]);
    return { gates, report: { empty: false, runs, ...exam, objections } };
  });
}

/** Which of the gates `names` are red on the base too. Those before them run as well, since a test may need the build. */
export function gateBase(
  context: RunContext,
  input: { step: string; base: string; names: string[] },
): Promise<string[]> {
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
    if (!broken) return red.map(({ name }) => name);
    throw new UserError({
      cause: `The ${broken.name} gate cannot start, on the base either: ${excerpt(broken.output.trim(), 600)}\n`,
      fix: 'Install the tool, or set `setup` or `gates` in .autoresearch/config.yaml; then go on with -c.',
    });
  });
}
