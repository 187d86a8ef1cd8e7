// What can be said of a change without running it.
import { changedFiles, type FileChange, netLines } from '../../adapters/git/diffs.js';
import { isTestPath, isTooling } from '../../domain/evidence/exam/paths.js';
import { type Reach, reachOf } from '../../domain/evidence/exam/reach.js';
import { isTestGate } from '../../domain/evidence/gate.js';
import { commandsOf, scopeOf } from '../../domain/experiment/scope.js';
import { oneLine } from '../../domain/text/text.js';
import { type ExamChange, examOf, reachAt } from '../evidence/exam.js';
import { type ExperimentContext, manifestOf } from './context.js';

/** Files named as tests are ruled on by their paths. Inline ones may be added to. */
function isWeakened({ path, role, parts, before }: ExamChange, isNamed: boolean): boolean {
  if (!parts) return !isNamed && (role === 'settings' || (before !== null && !isTestPath(path)));
  return role === 'settings' || parts.before.some((test) => !parts.after.includes(test));
}

/** Why a change must not touch what judges it. Of a file that Allowed names outright, that is only the guard's own entry. */
async function weakeningIn(context: ExperimentContext, base: string, commit: string, all: FileChange[]) {
  const { repository, request } = context;
  const { allowed, guard, gates = {} } = request.research;
  const guards = Object.entries(guard ? { test: guard } : gates);
  const find = async (isNamed: boolean, reach: () => Reach | Promise<Reach>) => {
    const changed = all.filter(({ path }) => allowed.includes(path) === isNamed);
    if (changed.length === 0) return null;
    const { changes } = await examOf(repository, { base, commit, changed, reach: await reach() });
    const found = changes.find((change) => isWeakened(change, isNamed));
    const advice =
      isNamed || found?.role === 'tests' ? '' : '. The owner can allow that by naming the file under Allowed';
    return found ? `${found.path}: the change edits the ${found.role} in it, which judge it${advice}` : null;
  };
  const ofTests = guards.flatMap(([name, command]) => (isTestGate(name, command) ? command : []));
  const ofAll = async (): Promise<Reach> => {
    const commands = guards.map(([, command]) => command);
    const [whole, guarding] = await Promise.all([
      reachAt(repository, base, [...commandsOf(request.research), ...commands]),
      reachAt(repository, base, commands),
    ]);
    const named = reachOf(commands, (path) => (path === 'package.json' ? manifestOf(context) : null));
    // A script that a check merely calls may well be the program that is to be improved.
    const isChecking = (path: string) => named.executes(path) || isTooling(path) || isTestPath(path);
    return { ...whole, isScript: (path) => guarding.isScript(path) && isChecking(path) };
  };
  return (await find(false, ofAll)) ?? find(true, () => reachOf(ofTests, () => null));
}

async function trespassOf(context: ExperimentContext, best: string, commit: string): Promise<string | null> {
  const { research, settings } = context.request;
  const changed = await changedFiles(context.repository, best, commit);
  const whyOutOfScope = scopeOf(research, settings.protect, manifestOf(context));
  const outside = changed.find(({ path }) => whyOutOfScope(path) !== null);
  const why = outside
    ? `${outside.path} ${whyOutOfScope(outside.path)}`
    : await weakeningIn(context, best, commit, changed);
  return why && oneLine(why, 300);
}

export async function inspect(context: ExperimentContext, best: string, commit: string) {
  const [lines, trespass] = await Promise.all([
    netLines(context.repository, best, commit),
    trespassOf(context, best, commit),
  ]);
  return { netLines: lines, trespass };
}
