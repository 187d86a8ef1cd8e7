// What a check goes by: the owner's config, or in an agent's checkout what its run has handed out.
import { randomUUID } from 'node:crypto';
import { accessSync, constants } from 'node:fs';
import { join } from 'node:path';
import type { CheckRequest } from '../activities/check/context.js';
import { runCheck } from '../activities/check/index.js';
import { realPath } from '../adapters/sandbox/rules.js';
import { givenFlows, withGiven } from '../config/given-flows.js';
import type { Flags } from '../config/load.js';
import type { CheckProgress, CheckResult } from '../domain/evidence/check.js';
import { mayScroll } from '../domain/evidence/ui.js';
import { canonicalId } from '../domain/issue/issue.js';
import { allOrProblems, messageOf, UserError } from '../domain/text/problems.js';
import { withFolderEnv } from '../project/folder-env.js';
import { type CheckTerms, HANDOUT_VARIABLE, type Handout, ownersPlace, removeOldChecks } from '../runs/check-places.js';
import { findPlace, type Place } from '../runs/project.js';
import { settingsAt } from '../runs/settings.js';
import { reachSource } from '../runs/source.js';
import type { Environment } from '../system/environment.js';
import { readRecord } from '../system/files.js';
import { openHome } from '../system/home.js';

export interface CheckOptions extends Pick<Flags, 'uiVerify' | 'issueSource' | 'issuesDir'> {
  /** A path inside the project. Default: the current directory. */
  project?: string;
  /** Its flows are played too. */
  issue?: string | number;
  /** More flows: steps by name, as in `ui.flows`. */
  flows?: unknown;
  onProgress?(progress: CheckProgress): void;
  /** Ends the check's processes, and rejects with the signal's reason. */
  signal?: AbortSignal;
}

async function readIssue({ dir }: Place, options: CheckOptions, env: Environment) {
  if (options.issue === undefined) return null;
  const { tracker, id } = await reachSource(dir, String(options.issue), options, env);
  return tracker.read(id ?? String(options.issue));
}

async function ofOwner(place: Place, options: CheckOptions, env: Environment): Promise<CheckRequest> {
  const [settings, issue] = await allOrProblems([
    () => settingsAt(place, options, env, { callsNoAgent: true }),
    () => readIssue(place, options, env),
  ]);
  const [home, folder] = [openHome(env), join(place.top, place.folders.work)];
  await removeOldChecks(home);
  const terms: CheckTerms = {
    ...{ settings, base: null, gates: {}, reached: [], agentFlows: [], wantsUi: false, withheld: [] },
    issueFlows: issue?.flows ?? [],
    mayScroll: mayScroll(settings.ui, issue ?? null),
  };
  return {
    top: place.top,
    place: ownersPlace(home, folder),
    terms,
    env: await withFolderEnv(env, folder),
    key: home.key,
  };
}

function ofAgent({ work, issue, place, terms }: Handout, options: CheckOptions, env: Environment): CheckRequest {
  if (options.issue !== undefined && canonicalId(String(options.issue)) !== canonicalId(issue))
    throw new UserError({
      cause: `This folder is for issue ${issue}.`,
      fix: 'Name no issue: its flows are played anyway.',
    });
  try {
    accessSync(place.dir, constants.W_OK);
  } catch (error) {
    throw new UserError({
      cause: `The check cannot run here: your own sandbox keeps it from its folder (${messageOf(error)}).`,
      fix: 'Run the gate commands yourself. The run checks your work once you answer.',
    });
  }
  const { settings } = terms;
  const ui = options.uiVerify === false ? { ...settings.ui, when: 'never' as const } : settings.ui;
  // An agent cannot read the home's key, so there is none to mask.
  return { top: realPath(work), place, terms: { ...terms, settings: { ...settings, ui } }, env, key: randomUUID() };
}

export async function check(
  options: CheckOptions,
  { [HANDOUT_VARIABLE]: file, ...env }: Environment,
): Promise<CheckResult> {
  const { onProgress = () => {}, signal = new AbortController().signal } = options;
  const flows = options.flows === undefined ? [] : givenFlows(options.flows, '--flows');
  const [place, handout] = [await findPlace(options.project ?? '.', env), file ? readRecord<Handout>(file) : null];
  const isAgents = handout && realPath(handout.work) === place.top;
  const request = isAgents ? ofAgent(handout, options, env) : await ofOwner(place, options, env);
  const agentFlows = withGiven(request.terms.agentFlows, flows);
  return runCheck({ ...request, terms: { ...request.terms, agentFlows } }, onProgress, signal);
}
