import { join } from 'node:path';
import { hasFrontEnd } from '../adapters/browser/detect.js';
import { budgetGap } from '../config/budget-gaps.js';
import { readConfig } from '../config/config-file.js';
import { type Flags, loadSettings } from '../config/load.js';
import { secretsIn } from '../config/secret-variables.js';
import { describeBudget } from '../domain/run/budget.js';
import type { AgentSettings } from '../domain/run/settings.js';
import { redactText } from '../domain/text/control-data.js';
import { messageOf, UserError } from '../domain/text/problems.js';
import { redactor } from '../domain/text/secrets.js';
import { findPlace } from '../runs/project.js';
import type { Environment } from '../system/environment.js';
import {
  checkAgent,
  checkBrowser,
  checkDisk,
  checkGates,
  checkGit,
  checkSandbox,
  checkServer,
  checkTracker,
  type Found,
} from './checks.js';

export interface Diagnosis {
  check: string;
  state: 'ok' | 'warning' | 'failed';
  detail: string;
  fix: string | null;
}

async function diagnose(check: string, look: () => Found | Promise<Found>): Promise<Diagnosis[]> {
  try {
    const { detail, worry = null } = await look();
    return [{ check, state: worry ? 'warning' : 'ok', detail, fix: worry }];
  } catch (error) {
    const problems =
      error instanceof UserError ? error.problems : [{ cause: messageOf(error), fix: 'Try again when it answers.' }];
    return problems.map(({ cause, fix }) => ({ check, state: 'failed', detail: cause, fix }));
  }
}

async function diagnoseAgents(dir: string, flags: Flags, env: Environment): Promise<Diagnosis[]> {
  let agents: AgentSettings[] = [];
  const settings = await diagnose('settings', () => {
    const loaded = loadSettings({ projectDir: dir, flags, env });
    agents = loaded.agents;
    return { detail: `valid; budget ${describeBudget(loaded.budget)}`, worry: budgetGap(loaded, env) ?? undefined };
  });
  const found = await Promise.all(
    agents.map((agent) => diagnose(`agent ${agent.name}`, () => checkAgent(agent, dir, env))),
  );
  return [...settings, ...found.flat()];
}

async function diagnoseProject(path: string, flags: Flags, env: Environment): Promise<Diagnosis[]> {
  const finding = findPlace(path, env);
  const project = await diagnose('project', async () => ({ detail: (await finding).dir }));
  const place = await finding.catch(() => null);
  if (!place) return [...project, ...(await diagnoseAgents(path, flags, env))];
  const configDir = join(place.top, place.folders.config);
  const { ui, sandbox } = readConfig(configDir).config;
  const needsBrowser = ui ? ui.when !== 'never' : hasFrontEnd(place.dir);
  const rest = [
    diagnoseAgents(configDir, flags, env),
    diagnose('sandbox', () => checkSandbox(sandbox?.mode ?? 'guard', env)),
    diagnose('issues', () => checkTracker(place.dir, flags, env)),
    diagnose('gates', () => checkGates(place, env)),
    needsBrowser ? diagnose('browser', () => checkBrowser(ui?.browser, env)) : [],
  ];
  return [...project, ...(await Promise.all(rest)).flat()];
}

/** Checks, all at once, what a run needs. It starts no service and pays no agent. */
export async function doctor(path: string, flags: Flags, env: Environment): Promise<Diagnosis[]> {
  const all = await Promise.all([
    diagnose('git', () => checkGit(env)),
    diagnose('server', () => checkServer(env)),
    diagnose('disk', () => checkDisk(env)),
    diagnoseProject(path, flags, env),
  ]);
  return redactText(all.flat(), redactor(secretsIn(env)));
}
