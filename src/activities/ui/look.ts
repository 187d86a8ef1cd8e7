import { existsSync, lstatSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as shlex from 'shlex';
import { browserFix, findBrowser } from '../../adapters/browser/browser.js';
import { findApp, hasFrontEnd } from '../../adapters/browser/detect.js';
import { LOGIN_VALUES, type Tour, type UiOutcome, type UiTask } from '../../adapters/browser/protocol.js';
import { readSavedState } from '../../adapters/browser/saved-state.js';
import { withoutTrackerTokens } from '../../config/secret-variables.js';
import { foldersOf } from '../../domain/run/settings.js';
import { duration } from '../../domain/text/text.js';
import type { Flow } from '../../domain/ui/flow.js';
import type { Look, Seen, Unseen } from '../../domain/ui/look.js';
import { loginVariables, testPagePaths } from '../../domain/ui/settings.js';
import { exclusive } from '../../system/exclusive.js';
import { readRecord, writeAtomically } from '../../system/files.js';
import { packagePath } from '../../system/package-path.js';
import { type RunContext, workspaceOf } from '../run/context.js';
import { loginOf } from '../run/login.js';
import { excerptOf, runCommands } from '../workspace/commands.js';

export interface LookInput {
  step: string;
  /** With names that differ. */
  flows: Flow[];
}

const NO_APP = 'No index.html and no dev or start script was found. Set ui.start or ui.static.';

const unseen = (kind: Unseen['kind'], why: string): Look => ({ kind, why, output: '', job: null });
const outputOf = ({ folder }: RunContext, step: string) => join(folder.job(step), 'output');

/** Paths and commands in the config are meant for its folder. An app is detected in the run's own project. */
export function appFolderOf(context: RunContext): string {
  const { settings } = context.request;
  return settings.ui.start || settings.ui.static
    ? foldersOf(settings).config
    : (workspaceOf(context).projectFolder ?? '');
}

function loginObstacle(context: RunContext): string | null {
  const login = loginOf(context.request);
  const state = typeof login === 'string' ? readSavedState(login) : null;
  if (typeof state === 'string') return state;
  const usable = withoutTrackerTokens(context.env);
  const lacking = loginVariables(login).filter((name) => !usable[name]);
  const token = lacking.find((name) => context.env[name]);
  if (token) return `ui.login types ${token}, which holds a token that no job is given. Use a test account's password.`;
  if (lacking.length === 0) return null;
  return `ui.login needs a value in ${lacking.join(' and ')}. The owner exports it where the run is started.`;
}

/** The app could write where the pictures are, so only plain files from there are taken. A page may show any secret. */
export function collected({ folder, redact }: RunContext, seen: Seen, output: string): Seen {
  const attach = (path: string) => {
    const [taken, attached] = [join(output, basename(path)), join(folder.attachments, basename(path))];
    if (!lstatSync(taken, { throwIfNoEntry: false })?.isFile()) return null;
    writeAtomically(attached, readFileSync(taken));
    return attached;
  };
  const checks = seen.checks.map(({ stop, errors, views, controls, controlsAtEnd, ...check }) => ({
    ...check,
    stop: stop && { ...stop, why: redact(stop.why) },
    errors: errors.map(redact),
    views: views.map(({ picture, overflow, ...view }) => ({
      ...view,
      picture: picture && attach(picture),
      overflow: overflow && { ...overflow, element: redact(overflow.element) },
    })),
    controls: controls.map(redact),
    controlsAtEnd: controlsAtEnd?.map(redact),
  }));
  return { ...seen, checks, logged: seen.logged.map(redact), refused: seen.refused.map(redact) };
}

async function runProgram(context: RunContext, step: string, tour: Tour | null): Promise<Look> {
  const { folder, env, request } = context;
  const { ui, timeouts } = request.settings;
  const browser = findBrowser(env, ui.browser);
  const noBrowser = ui.browser ? `ui.browser, ${ui.browser}, is not a program.` : 'No browser was found.';
  if (!browser) return unseen('no-machine', `${noBrowser} ${browserFix()}`);
  const obstacle = loginObstacle(context);
  if (obstacle) return unseen('no-machine', obstacle);

  const output = outputOf(context, step);
  const task: UiTask = { browser, tour, outcomeFile: join(output, 'outcome.json') };
  const taskFile = join(folder.dir, `${step}-task.json`);
  writeAtomically(taskFile, JSON.stringify(task));
  const commands = { ui: shlex.join([process.execPath, packagePath('dist/adapters/browser/main.js'), taskFile]) };
  const prepare = () => {
    mkdirSync(output, { recursive: true });
    // A command's own variables pass the sandbox, whatever it withholds.
    const values = Object.fromEntries(loginVariables(ui.login).map((name) => [name, env[name]]));
    return { ui: { [LOGIN_VALUES]: JSON.stringify(values) } };
  };
  const cwd = join(folder.gates, tour?.files.folder ?? '');
  const [run] = await runCommands(context, { step, dir: folder.gates, cwd, commands, prepare });
  if (!run) throw new Error(`The job ${step} ran no command.`);

  const job = { durationMs: run.durationMs, logFile: run.logFile };
  const outcome = run.exitCode === 0 ? readRecord<UiOutcome>(task.outcomeFile) : null;
  if (outcome?.kind === 'seen') return { ...collected(context, outcome, output), job };
  const why =
    run.durationMs >= timeouts.gateMs
      ? `The look in the browser did not end within ${duration(timeouts.gateMs)}. Raise timeouts.gate if it needs more.`
      : 'The look in the browser did not run to its end.';
  return { kind: outcome?.kind ?? 'cut-short', why: context.redact(outcome?.why ?? why), output: excerptOf(run), job };
}

/** Has a browser look at the gates' checkout as it is, as the job `step`. Pictures go to the run's attachments. */
export async function lookAtApp(context: RunContext, { step, flows }: LookInput): Promise<Look> {
  const { ui, copy } = context.request.settings;
  const files = { checkout: context.folder.gates, folder: appFolderOf(context), copies: copy };
  const dir = join(files.checkout, files.folder);
  const found = existsSync(dir) ? findApp(dir, ui) : null;
  if (!found) return unseen('no-app', NO_APP);
  const { port, waitMs, viewports, dark, reach } = ui;
  const tour: Tour = {
    ...{ port, waitMs, viewports, dark, reach, flows, files },
    app: found.app,
    front: found.pages[0] ?? '/',
    pages: found.pages,
    hasTestPage: testPagePaths(ui).some((path) => existsSync(join(dir, path))),
    login: loginOf(context.request),
    picturePrefix: join(outputOf(context, step), step),
  };
  const look = () => runProgram(context, step, tour);
  return port ? exclusive(`port ${port}`, look) : look();
}

/** Why no browser can look at any tree, with the fix. Null when one starts in the sandbox, and the login has what it needs. */
export async function obstacleToLooking(context: RunContext, step: string): Promise<string | null> {
  const look = await runProgram(context, step, null);
  return look.kind === 'seen' ? null : look.why;
}

/** Whether the checkout `dir` holds something that surely serves web pages, and a browser is installed. */
export function canShowPages(context: RunContext, dir: string): boolean {
  const { ui } = context.request.settings;
  const hasPages = Boolean(ui.start || ui.static) || hasFrontEnd(join(dir, appFolderOf(context)));
  return hasPages && findBrowser(context.env, ui.browser) !== null;
}
