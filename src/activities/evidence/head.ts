// The gates on the change itself.
import { entriesOf } from '../../adapters/git/git.js';
import { folderOfGate, type GateReport, type Gates, testGatesOf } from '../../domain/evidence/gate.js';
import {
  failuresOf,
  idOf,
  newFailures,
  newSkips,
  type Outcome,
  outcomeNamed,
  resultsOf,
} from '../../domain/evidence/outcome.js';
import { type Runs, silenced } from '../../domain/evidence/regressions.js';
import { isWithin } from '../../domain/text/folders.js';
import { UserError } from '../../domain/text/problems.js';
import { bullets, clip, excerpt } from '../../domain/text/text.js';
import { remembered } from '../../system/files.js';
import { projectIn, type RunContext, workspaceOf } from '../run/context.js';
import { readyGatesCheckout } from '../workspace/checkouts.js';
import { LONGEST_EXCERPT } from '../workspace/commands.js';
import { requireTools } from '../workspace/requirements.js';
import { baselineOf } from './baseline.js';
import { confirmed } from './confirm.js';
import { outcomeOf, tryGates } from './one-try.js';

/** What one run of the hard gate judges, and with which gates. */
export interface Gating {
  step: string;
  base: string;
  commit: string;
  /** All that the run has had so far. */
  gates: Gates;
}

export interface Head<Seen> extends Pick<GateReport, 'objections'> {
  gates: Gates;
  runs: Runs[];
  /** Null where the set-up failed. */
  seen: Seen | null;
}

const NOT_FOUND = 127;

/** Less those of a project that the commit has moved or removed. Tests that went with it are doubts. */
async function stillThere({ repository }: RunContext, commit: string, gates: Gates): Promise<Gates> {
  const folders = Object.keys(gates).flatMap((name) => folderOfGate(name) ?? []);
  if (folders.length === 0) return gates;
  const listed = await repository.run([
    '--literal-pathspecs',
    'ls-tree',
    '-dz',
    '--name-only',
    commit,
    '--',
    ...folders,
  ]);
  // git lists what is in a folder in its place, where a folder inside it is named too.
  const isThere = (folder: string | null) =>
    !folder || folder === '.' || entriesOf(listed).some((path) => isWithin(folder, path));
  return Object.fromEntries(Object.entries(gates).filter(([name]) => isThere(folderOfGate(name))));
}

/** A project may gain gates during a run. It never loses one, and configured gates are the whole list. */
export async function gatesNow(context: RunContext, { commit, gates: earlier }: Pick<Gating, 'commit' | 'gates'>) {
  const { request, folder } = context;
  const { hardGate, gates: configured } = request.settings;
  if (!hardGate) return { gates: {}, inBackground: [] };
  const known = await stillThere(context, commit, { ...(!configured && earlier), ...workspaceOf(context).gates });
  if (configured) return { gates: known, inBackground: [] };
  const project = projectIn(context, folder.gates);
  const detected = Object.entries(project.gates);
  const gained = Object.fromEntries(detected.filter(([, command]) => !Object.values(known).includes(command)));
  const inOrder = detected.filter(([name]) => name in gained || name in known);
  return { gates: { ...Object.fromEntries(inOrder), ...known }, inBackground: project.readingLinters };
}

/** Gates that rewrite tracked files have tested some other tree than the one that would ship, unless they always do. */
async function objectToRewriting(context: RunContext, base: string, rewritten: string[]): Promise<string[]> {
  if (rewritten.length === 0) return [];
  const { gates } = workspaceOf(context);
  const onBase = await tryGates(context, {
    step: `rewritten-${base}`,
    commit: base,
    gates,
    collects: false,
    listsRewritten: true,
  });
  const paths = rewritten.filter((path) => !onBase.rewritten.includes(path));
  const advice = 'Run them, and keep what they write, so that the tested files are the committed ones.';
  return paths.length > 0
    ? [`The gates rewrite tracked files\n${clip(bullets(paths), LONGEST_EXCERPT)}\n${advice}`]
    : [];
}

/** A script that is not there may be what the issue asks for; a missing tool is not. */
function requireStart({ head, base }: Runs): void {
  const lacksTool = (run?: Outcome) =>
    run?.exitCode === NOT_FOUND && /: [\w.+-]+: (command )?not found/.test(run.output);
  if (!lacksTool(base) || head.exitCode === 0) return;
  throw new UserError({
    cause: `The ${head.name} gate cannot start, on the base either: ${excerpt(base?.output ?? '', 600)}\n`,
    fix: 'Install the tool, or set `setup` or `gates` in .autoresearch/config.yaml; then go on with -c.',
  });
}

/** A test that passed while results were being collected on the base is not disturbed by that. */
function mayBeDisturbed(outcome: Outcome, earlier: Outcome | undefined): boolean {
  const before = resultsOf(earlier);
  const isRegression = failuresOf(outcome).some((test) => test.title && before.get(idOf(test))?.status === 'passed');
  return !isRegression && failuresOf(earlier).length === 0;
}

/** Each gate on the head and, where that matters, on the base. `look` is called while the checkout holds the built head, and must record what it finds. */
export async function runHead<Seen>(
  context: RunContext,
  gating: Gating,
  look: () => Promise<Seen>,
): Promise<Head<Seen>> {
  const { step, base, commit } = gating;
  const testGates = testGatesOf(workspaceOf(context).gates);
  const early = await baselineOf(context, { step: `${step}-base`, base, names: testGates });
  let isReady = false;
  const { gates, inBackground, failedSetup } = await remembered(context.folder.evidence(`${step}-gates`), async () => {
    isReady = true;
    const failed = await readyGatesCheckout(context, step, commit);
    const found = await gatesNow(context, gating);
    if (!failed) requireTools(context, context.folder.gates, found.gates);
    return { ...found, failedSetup: failed && outcomeOf(failed) };
  });
  if (failedSetup) return { gates, runs: [{ head: failedSetup }], objections: [], seen: null };

  const collects = !early.some(({ isUncollected, flaky }) => isUncollected && flaky.length === 0);
  const first = { step, commit, gates, collects, inBackground, listsRewritten: true, isReady };
  const tried = await tryGates(context, first);
  const seen = await look();
  const isNewlyRed = (outcome: Outcome) => newFailures(outcome, outcomeNamed(early, outcome.name)).length > 0;
  const heads = await confirmed(context, first, tried, {
    isSurprising: (outcome) => isNewlyRed(outcome) || newSkips(outcome, outcomeNamed(early, outcome.name)).length > 0,
    mayBeDisturbed: (outcome) => mayBeDisturbed(outcome, outcomeNamed(early, outcome.name)),
  });

  const differs = heads.some((head) => isNewlyRed(head) || silenced(outcomeNamed(early, head.name), head).length > 0);
  const tests = differs
    ? await baselineOf(context, { step: `${step}-base-own`, base, names: testGates, mustBeOwn: true })
    : early;
  const names = heads.filter((head) => isNewlyRed(head) && !outcomeNamed(tests, head.name)).map(({ name }) => name);
  const others = await baselineOf(context, { step: `${step}-base-more`, base, names, mustBeOwn: true });
  const runs = heads.map((head) => ({ head, base: outcomeNamed([...tests, ...others], head.name) }));
  runs.forEach(requireStart);
  return { gates, runs, seen, objections: await objectToRewriting(context, base, tried.rewritten) };
}
