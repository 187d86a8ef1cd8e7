import { accessSync, constants, existsSync, lstatSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { requirePrices } from '../config/budget-gaps.js';
import type { Flags } from '../config/load.js';
import { secretsIn } from '../config/secret-variables.js';
import { firstPrdView, type PrdRequest, type PrdTask } from '../domain/prd/run.js';
import { withDefaultFor } from '../domain/run/budget.js';
import type { Settings } from '../domain/run/settings.js';
import { allOrProblems, messageOf, UserError } from '../domain/text/problems.js';
import { redactor } from '../domain/text/secrets.js';
import { digest } from '../system/digest.js';
import type { Environment } from '../system/environment.js';
import { type Connection, launch, newRequest, type Started } from './launch.js';
import { findPlace } from './project.js';
import { settingsAt } from './settings.js';

export interface AskOptions extends Pick<Flags, 'agents' | 'budgetUsd' | 'budgetTokens' | 'budgetTime'> {
  /** A path inside the project. Default: the current directory. */
  project?: string;
}

export interface PrdOptions extends AskOptions {
  /** Relative to the current directory. Default: `.autoresearch/prd/<the idea's first words>.md` in the project. */
  out?: string;
}

export interface CheckedTask {
  dir: string;
  settings: Settings;
  /** The end of the run's id. */
  name: string;
  title: string;
  task: PrdTask;
}

const LONGEST_IDEA = 20_000;

export function fingerprint(text: string): string {
  return digest(text, 10);
}

/** Keeps letters of any script, so that two ideas in Chinese get two names. */
function fileNameOf(idea: string): string {
  const words = (idea.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join('-');
  return `${[...words].slice(0, 60).join('').replace(/-$/, '') || 'prd'}.md`;
}

function requireIdea(idea: string): void {
  if (!idea) throw new UserError({ cause: 'The idea is empty.', fix: 'Say what to build: autoresearch prd "<idea>"' });
  if (idea.length <= LONGEST_IDEA) return;
  const fix = 'Save it as a file, and give that to `autoresearch split`.';
  throw new UserError({ cause: `The idea is longer than ${LONGEST_IDEA} characters.`, fix });
}

function requireRoom(file: string): void {
  let folder = dirname(file);
  while (!existsSync(folder)) folder = dirname(folder);
  try {
    if (!statSync(folder).isDirectory()) throw new Error(`${folder} is not a folder`);
    accessSync(folder, constants.W_OK | constants.X_OK);
    if (!lstatSync(file, { throwIfNoEntry: false })) return;
  } catch (error) {
    throw new UserError({ cause: `Cannot write ${file} (${messageOf(error)}).`, fix: 'Name another file with --out.' });
  }
  throw new UserError({ cause: `${file} exists already.`, fix: 'Name another file with --out, or remove that one.' });
}

/** Everything that can be checked before an agent is paid. */
export async function checkIdea(written: string, options: PrdOptions, env: Environment): Promise<CheckedTask> {
  const place = await findPlace(options.project ?? '.', env);
  const { dir } = place;
  const idea = redactor(secretsIn(env))(written.trim());
  const file = resolve(options.out ?? join(dir, '.autoresearch', 'prd', fileNameOf(idea)));
  const [settings] = await allOrProblems([
    () => settingsAt(place, options, env),
    () => requireIdea(idea),
    () => requireRoom(file),
  ]);
  const name = `prd-${fingerprint(`${file}\0${idea}`)}`;
  return { dir, settings, name, title: idea, task: { role: 'prd', file, idea } };
}

/** Attaches to the open run that has the same question, if there is one. */
export function startPrd(connection: Connection, { task, ...run }: CheckedTask): Promise<Started> {
  const settings = withDefaultFor('prd', requirePrices(run.settings, connection.env));
  const request: PrdRequest = { ...newRequest(connection, { ...run, settings }), task };
  return launch(connection, 'PrdWorkflow', request, { view: firstPrdView(request) });
}
