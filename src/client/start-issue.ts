import { Git } from '../adapters/git/git.js';
import { branchInUse, holderOf } from '../adapters/git/worktree.js';
import type { Environment } from '../adapters/home.js';
import { newRunKey } from '../adapters/run-folder.js';
import { detectSource, openSource } from '../adapters/sources.js';
import { type Flags, loadSettings } from '../config/load.js';
import { type Issue, issueName } from '../domain/issue.js';
import { allOrProblems, UserError } from '../domain/problems.js';
import { type IssueRequest, runId, type Source } from '../domain/request.js';
import { decideStart, type StartMode } from '../domain/restart.js';
import { redactor, secretsIn } from '../domain/secrets.js';
import type { Settings } from '../domain/settings.js';
import { oneLine } from '../domain/text.js';
import { firstIssueView, issueBranch } from '../domain/view.js';
import { type Connection, launch, type Started, untilSwept } from './launch.js';
import { findProjectDir, projectAt } from './project.js';
import { describeRun } from './runs.js';

export interface StartOptions extends Flags {
  /** A path inside the project. Default: the current directory. */
  project?: string;
  /** Go on from the last run's branch. */
  continue?: boolean;
  /** Start afresh, whatever the last run did. */
  again?: boolean;
}

export interface CheckedIssue {
  dir: string;
  settings: Settings;
  source: Source;
  issue: Issue;
  mode: StartMode;
  /** The caller's, with any token that was found elsewhere. */
  env: Environment;
  /** Where the issue's branch is checked out, if anywhere. */
  holder: string | null;
}

export function modeOf(options: StartOptions): StartMode {
  if (options.continue && options.again) {
    throw new UserError({
      cause: '-c goes on from the last run, and --again starts afresh.',
      fix: 'Give one of them.',
    });
  }
  if (options.again) return 'again';
  return options.continue ? 'continue' : 'plain';
}

/** Everything that can be checked without starting anything. All problems are reported together. */
export async function checkIssue(written: string, options: StartOptions, env: Environment): Promise<CheckedIssue> {
  const dir = await findProjectDir(options.project ?? '.', env);
  const git = new Git(dir, env);
  const [mode, settings, found] = await allOrProblems([
    () => modeOf(options),
    () => loadSettings({ projectDir: dir, flags: options, env }),
    async () => {
      const { source, id, env: more } = await detectSource({ git, issue: written, flags: options, env });
      const { tracker, forge } = await openSource(source, { git, env: { ...env, ...more } });
      await forge?.check();
      const [issue, holder] = await Promise.all([
        tracker.read(id ?? written),
        holderOf(git, issueBranch(id ?? written)),
      ]);
      return { source, issue, holder, env: { ...env, ...more } };
    },
  ]);
  if (!found.source.hasForge && settings.targetBranch !== null && !(await git.commitOf(settings.targetBranch))) {
    throw new UserError({ cause: `There is no branch ${settings.targetBranch}.`, fix: 'Check the target branch.' });
  }
  return { dir, settings, mode, ...found };
}

export async function startIssue(connection: Connection, checked: CheckedIssue): Promise<Started> {
  const { home, service } = connection;
  const { dir, settings, source, issue, mode, holder, env } = checked;
  const project = projectAt(dir, home);
  const id = runId(project, issueName(issue.id));
  const found = await describeRun(service.client, id);
  const last = found?.open || found?.view.source === source.kind ? found : null;
  const decision = decideStart(last?.view.status ?? null, mode);
  if (last && decision === 'attach') return { how: 'attached', record: last };
  if (last && decision === 'report') return { how: 'reported', record: last };
  if (decision === 'refuse-open') {
    const fix = `Leave out --again to follow it, or stop it first: autoresearch abort ${issue.id}`;
    throw new UserError({ cause: `Issue ${issue.id} is still being worked on.`, fix });
  }
  if (decision === 'refuse-ended') {
    const cause = `The last run of issue ${issue.id} ended ${last?.view.status}: ${last?.view.reason}.`;
    throw new UserError({ cause, fix: 'Add -c to go on from its branch, or --again to start afresh.' });
  }
  if (issue.state === 'closed' && source.hasForge) {
    throw new UserError({ cause: `Issue ${issue.id} is closed.`, fix: 'Reopen it to work on it.' });
  }
  if (issue.state === 'closed' && mode !== 'again') {
    throw new UserError({ cause: `Issue ${issue.id} is closed.`, fix: 'Add --again to work on it all the same.' });
  }
  if (holder && !holder.includes(`/runs/${issueName(issue.id)}-`))
    throw new UserError(branchInUse(issueBranch(issue.id), holder));
  if (found) await untilSwept(home, found);

  const carry = decision === 'go-on' ? (last?.carry ?? null) : null;
  const request: IssueRequest = {
    id,
    key: newRunKey(issueName(issue.id)),
    title: oneLine(redactor(secretsIn(env))(issue.title), 200),
    project,
    settings,
    host: home.host,
    searchable: service.searchable,
    issue: issue.id,
    source,
    resume: decision === 'go-on' ? { carry } : null,
    pushedBefore: last?.carry?.delivery.pushed ?? [],
  };
  return launch({ ...connection, env }, 'IssueWorkflow', request, { view: firstIssueView(request), carry });
}
