import { existsSync, lstatSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as shlex from 'shlex';
import { BROWSER_FIX, findBrowser } from '../../adapters/browser/browser.js';
import { findApp } from '../../adapters/browser/detect.js';
import { notChecked, type UiOutcome, type UiTask } from '../../adapters/browser/protocol.js';
import type { FileChange } from '../../adapters/git/diffs.js';
import type { Suspicion } from '../../domain/evidence/doubt.js';
import type { GateRun } from '../../domain/evidence/gate.js';
import { visualCriteria } from '../../domain/evidence/ui.js';
import type { UiMaterial } from '../../domain/prompts/ui-briefs.js';
import { foldersOf, type Settings } from '../../domain/run/settings.js';
import { count } from '../../domain/text/text.js';
import type { UiReport } from '../../domain/ui/report.js';
import { isUiOn, TEST_PAGE, testPagePaths } from '../../domain/ui/settings.js';
import { userDirOf } from '../../runs/project.js';
import { exclusive } from '../../system/exclusive.js';
import { readRecord, writeAtomically } from '../../system/files.js';
import { packagePath } from '../../system/package-path.js';
import { type RunContext, workspaceOf } from '../run/context.js';
import { asGateRun, type CommandRun, runCommands } from '../workspace/commands.js';
import { issueOf } from './context.js';

export interface UiEvidence {
  /** Null when nothing was checked. */
  run: GateRun | null;
  report: UiReport;
  remarks: string[];
}

const NO_APP = 'no index.html and no dev or start script was found. Set ui.start or ui.static.';

function describeTask({ pages, flows, hasTestPage }: UiTask): string {
  const flowCount = Object.keys(flows).length;
  const parts = [count(pages.length, 'page'), hasTestPage && TEST_PAGE, flowCount > 0 && count(flowCount, 'flow')];
  return `in a browser: ${parts.filter(Boolean).join(', ')}`;
}

function evidenceOf(outcome: UiOutcome, run: CommandRun | null): UiEvidence {
  const { state, why, screenshots, failingTests, logged } = outcome;
  return {
    run: run && state !== 'not checked' ? asGateRun(run, failingTests) : null,
    report: { state, why, screenshots },
    remarks: logged.map((line) => `An error in the browser's console, on ${line}`),
  };
}

/** The app could write where the screenshots are, so only plain files from there are taken. */
function withAttached({ folder }: RunContext, outcome: UiOutcome, output: string): UiOutcome {
  const screenshots = outcome.screenshots.flatMap(({ name, path }) => {
    const [taken, attached] = [join(output, basename(path)), join(folder.attachments, basename(path))];
    if (!lstatSync(taken, { throwIfNoEntry: false })?.isFile()) return [];
    writeAtomically(attached, readFileSync(taken));
    return [{ name, path: attached }];
  });
  return { ...outcome, screenshots };
}

/** Paths and commands in the config are meant for its folder. An app is detected in the run's own project. */
export function appFolderOf(context: RunContext): string {
  const { settings } = context.request;
  return settings.ui.start || settings.ui.static
    ? foldersOf(settings).config
    : (workspaceOf(context).projectFolder ?? '');
}

/** Has the browser look at the gates' checkout as it is, as the job `step`. */
export async function runUiGate(context: RunContext, step: string): Promise<UiEvidence> {
  const { folder, env, request } = context;
  const { ui } = request.settings;
  const browser = findBrowser(env, ui.browser);
  const noBrowser = `${ui.browser ? 'ui.browser is not a program' : 'no browser was found'}. ${BROWSER_FIX}`;
  if (!browser) return evidenceOf(notChecked(noBrowser), null);
  const dir = join(folder.gates, appFolderOf(context));
  const found = findApp(dir, ui);
  // A plan may mark work on an app that cannot be detected, which no agent could mend.
  if (!found && ui.when === 'planned') return evidenceOf(notChecked(NO_APP), null);
  const output = join(folder.job(step), 'output');
  const task: UiTask = {
    ...(found ?? { app: { static: '.' }, pages: ui.pages ?? ['/'] }),
    flows: ui.flows,
    hasTestPage: testPagePaths(ui).some((path) => existsSync(join(dir, path))),
    browser,
    port: ui.port,
    waitMs: ui.waitMs,
    screenshotPrefix: join(output, step),
    outcomeFile: join(output, 'outcome.json'),
  };
  const taskFile = join(folder.dir, `${step}-task.json`);
  writeAtomically(taskFile, JSON.stringify(task));
  const commands = { ui: shlex.join([process.execPath, packagePath('dist/adapters/browser/main.js'), taskFile]) };
  const prepare = () => {
    mkdirSync(output, { recursive: true });
    return {};
  };
  const job = () => runCommands(context, { step, dir: folder.gates, cwd: dir, commands, prepare });
  const [run] = await (ui.port ? exclusive(`port ${ui.port}`, job) : job());
  if (!run) throw new Error(`The job ${step} ran no command.`);
  const outcome = readRecord<UiOutcome>(task.outcomeFile);
  const isWhole = outcome && (outcome.state === 'failed') === (run.exitCode !== 0);
  const cutShort: UiOutcome = { ...notChecked('The check did not run to its end.'), state: 'failed' };
  return evidenceOf(isWhole ? withAttached(context, outcome, output) : cutShort, {
    ...run,
    command: describeTask(task),
  });
}

/** Without its test page the gate would pass with no test run. */
export function deletedTestPages({ ui }: Settings, changed: FileChange[], folder = ''): Suspicion[] {
  const paths = testPagePaths(ui).map((path) => join(folder, path));
  const pages = changed.filter(({ path }) => paths.includes(path));
  if (pages.some(({ before }) => !before)) return [];
  const deleted = pages.filter(({ after }) => !after);
  return deleted.map(({ path }) => ({
    kind: 'removed',
    path,
    subject: `${path}: the in-browser tests were deleted`,
    detail: '',
  }));
}

/** Copied once from the user's checkout, since an agent could change those in its checkout. */
function attachDesigns({ folder, request }: RunContext): string[] {
  return request.settings.ui.designs.flatMap((path, index) => {
    const source = join(userDirOf(request, foldersOf(request.settings).config), path);
    const copy = join(folder.attachments, `design-${index + 1}-${basename(path).replaceAll(',', '')}`);
    if (!existsSync(copy) && existsSync(source)) writeAtomically(copy, readFileSync(source));
    return existsSync(copy) ? [copy] : [];
  });
}

/** Null when the UI gate is off, so that agents hear nothing of it. */
export function uiMaterial(context: RunContext, planned: boolean): UiMaterial | null {
  const settings = context.request.settings.ui;
  if (!isUiOn(settings, planned)) return null;
  return { settings, criteria: visualCriteria(settings, issueOf(context)), designs: attachDesigns(context) };
}
