import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { FileChange } from '../../adapters/git/diffs.js';
import type { Suspicion } from '../../domain/evidence/doubt.js';
import type { GateRun } from '../../domain/evidence/gate.js';
import { visualCriteria } from '../../domain/evidence/ui.js';
import type { UiMaterial } from '../../domain/prompts/ui-briefs.js';
import { foldersOf, type Settings } from '../../domain/run/settings.js';
import { titleOf } from '../../domain/ui/look.js';
import type { UiReport } from '../../domain/ui/report.js';
import { isUiOn, testPagePaths } from '../../domain/ui/settings.js';
import { userDirOf } from '../../runs/project.js';
import { writeAtomically } from '../../system/files.js';
import type { RunContext } from '../run/context.js';
import { appFolderOf, lookAtApp } from '../ui/look.js';
import { issueOf } from './context.js';

export interface UiEvidence {
  /** Null when nothing was checked. */
  run: GateRun | null;
  report: UiReport;
  remarks: string[];
}

export { appFolderOf };

/** Has the browser look at the gates' checkout as it is, as the job `step`. */
export async function runUiGate(context: RunContext, step: string): Promise<UiEvidence> {
  const flows = Object.entries(context.request.settings.ui.flows).map(([name, steps]) => ({ name, steps }));
  const look = await lookAtApp(context, { step, flows });
  if (look.kind !== 'seen' && (!look.job || look.kind === 'no-machine'))
    return { run: null, report: { state: 'not checked', why: look.why, screenshots: [] }, remarks: [] };
  const checks = look.kind === 'seen' ? look.checks : [];
  const found = checks.flatMap((check) =>
    [...check.errors, check.stop?.why ?? []].flat().map((text) => `${titleOf(check)}: ${text}`),
  );
  const problems = look.kind === 'seen' ? found : [look.why, look.output];
  const screenshots = checks.flatMap((check) =>
    check.views.flatMap(({ picture }) => (picture ? { name: titleOf(check), path: picture } : [])),
  );
  const passed = problems.length === 0;
  const run = {
    name: 'ui',
    command: 'in a browser',
    durationMs: 0,
    logFile: '',
    ...look.job,
    exitCode: passed ? 0 : 1,
    passed,
    failingTests: null,
    output: problems.join('\n'),
  };
  return { run, report: { state: passed ? 'passed' : 'failed', why: problems[0] ?? null, screenshots }, remarks: [] };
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
