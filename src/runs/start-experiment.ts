import { realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { entriesOf, Git } from '../adapters/git/git.js';
import { requirePrices } from '../config/budget-gaps.js';
import { secretsIn } from '../config/secret-variables.js';
import { gatesToTry } from '../domain/experiment/guards.js';
import { type ExperimentRequest, experimentBranches, experimentName } from '../domain/experiment/lab.js';
import type { Research } from '../domain/experiment/research.js';
import { executedMatcher, researchFolder } from '../domain/experiment/scope.js';
import { firstExperimentView } from '../domain/experiment/view.js';
import { withDefaultFor } from '../domain/run/budget.js';
import { decideExperimentStart, type StartDecision } from '../domain/run/start.js';
import { redactText } from '../domain/text/control-data.js';
import { allOrProblems, UserError } from '../domain/text/problems.js';
import { redactor } from '../domain/text/secrets.js';
import { asSentence } from '../domain/text/text.js';
import { isCopy } from '../project/copies.js';
import { detectProject } from '../project/index.js';
import { loadResearch, type ResearchFlags } from '../research/index.js';
import type { Environment } from '../system/environment.js';
import { readIfPresent } from '../system/files.js';
import { type Connection, launch, newRequest, type Started, untilSwept } from './launch.js';
import { findPlace } from './project.js';
import { describeRun, type RunRecord } from './records.js';
import { hasWorkedIn, requireNotCheckedOut } from './refs.js';
import { settingsAt } from './settings.js';
import { modeOf, type StartOptions } from './start-options.js';

export type OptimizeOptions = Omit<StartOptions, 'maxRounds'> & ResearchFlags;

/** Not refused, since the command itself may build such a file. */
async function noticesOfUncommitted(git: Git, research: Research, copy: string[]): Promise<string[]> {
  const untracked = entriesOf(await git.run(['ls-files', '-z', '--others', '--exclude-standard']));
  const isRun = executedMatcher(research, readIfPresent(join(git.dir, research.dir, 'package.json')));
  const missing = untracked.filter((path) => isRun(path) && !isCopy(path, copy));
  return missing.map((path) => `${path} is not committed, so the run does not have it.`);
}

async function trackedFiles(git: Git): Promise<Map<string, boolean>> {
  const entries = entriesOf(await git.run(['ls-files', '-z', '--stage']));
  return new Map(entries.map((entry) => [entry.slice(entry.indexOf('\t') + 1), entry.startsWith('100755')]));
}

/** Everything that can be checked without starting anything. */
export async function checkResearch(file: string | undefined, options: OptimizeOptions, env: Environment) {
  const cwd = resolve(options.project ?? '.');
  const named = file !== undefined && options.project === undefined;
  const place = await findPlace(named ? dirname(file) : cwd, env).catch(() => findPlace(cwd, env));
  const { dir, top, anchor } = place;
  const [mode, settings, research] = await allOrProblems([
    () => modeOf(options),
    async () => requirePrices(await settingsAt(place, options, env), env),
    async () =>
      loadResearch({
        projectDir: top,
        cwd: realpathSync(cwd),
        file,
        flags: options,
        tracked: await trackedFiles(new Git(top, env)),
      }),
    async () => {
      if (await new Git(dir, env).commitOf('HEAD')) return;
      throw new UserError({
        cause: 'The repository has no commit to measure.',
        fix: 'Commit the files and the evaluator.',
      });
    },
  ]);
  const redact = redactor(secretsIn(env));
  const notices = [...research.notices, ...(await noticesOfUncommitted(new Git(top, env), research, settings.copy))];
  // The research's own project is set up and guards it, wherever the command was typed.
  const work = researchFolder(research);
  const folders = { ...place.folders, work };
  const gates = settings.hardGate ? gatesToTry(research, settings.gates ?? detectProject(top, env, [work]).gates) : {};
  // Gates that cannot run are left out of the guard, so the workspace must not insist on them.
  return {
    dir,
    top,
    anchor,
    mode,
    settings: withDefaultFor('experiment', { ...settings, folders, gates: {} }, research.maxIterations !== null),
    research: { ...research, gates, ...redactText({ goal: research.goal, advice: research.advice, notices }, redact) },
  };
}

function requireNotRefused(decision: StartDecision, { view }: RunRecord, tag: string): void {
  if (decision === 'refuse-open') {
    const fix = `Leave out --again to follow it, or stop it first: autoresearch abort ${view.run}`;
    throw new UserError({ cause: `A run of the experiment ${tag} is still open.`, fix });
  }
  if (decision === 'refuse-ended') {
    const [why = ''] = (view.reason ?? '').split('\n');
    const cause = `The last run of the experiment ${tag} ended ${view.status}: ${asSentence(why)}`;
    throw new UserError({ cause, fix: 'Add -c to go on from its branch, or --again to start afresh.' });
  }
}

function requireSameGoal({ view }: RunRecord, title: string, tag: string): void {
  if (view.title === title) return;
  const cause = `The tag ${tag} belongs to an experiment with another goal: ${view.title}`;
  throw new UserError({ cause, fix: 'Name this one with --tag, or replace an ended one with --again.' });
}

export async function startExperiment(
  connection: Connection,
  checked: Awaited<ReturnType<typeof checkResearch>>,
): Promise<Started> {
  const { dir, anchor, mode, settings, research } = checked;
  const git = new Git(dir, connection.env);
  const name = experimentName(research.tag);
  const base = newRequest(connection, { dir, anchor, name, title: research.goal, settings });
  const found = await describeRun(connection.service.client, base.id);
  // An ended run does not count if it has worked in another repository that was at this path.
  const last = found && (found.open || !found.lab || (await hasWorkedIn(git, found.view.key))) ? found : null;
  const decision = decideExperimentStart(last?.view.status ?? null, mode);
  if (last) requireNotRefused(decision, last, research.tag);
  if (last && (decision === 'attach' || decision === 'report')) {
    requireSameGoal(last, base.title, research.tag);
    return { how: decision === 'attach' ? 'attached' : 'reported', record: last };
  }
  if (found) await untilSwept(connection.home, found);
  await requireNotCheckedOut(git, experimentBranches(checked).all);
  const resume = decision === 'go-on' ? { lab: last?.lab ?? null } : null;
  const request: ExperimentRequest = { ...base, research, resume };
  const memo = { view: firstExperimentView(request), lab: resume?.lab ?? null };
  return launch(connection, 'ExperimentWorkflow', request, memo);
}
