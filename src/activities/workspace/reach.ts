import type { FileChange } from '../../adapters/git/diffs.js';
import { isOfAnotherProject, testGatesOf } from '../../domain/evidence/gate.js';
import { foldersOf } from '../../domain/run/settings.js';
import { folderOf, isWithin } from '../../domain/text/folders.js';
import { detectProject } from '../../project/index.js';
import { writeAtomically } from '../../system/files.js';
import { judgedFolders, type RunContext, type Workspace, workspaceOf } from '../run/context.js';
import { resetGatesCheckout } from './checkouts.js';

/** The folder in which the run's gates judge every change, if any. Configured gates judge all that is in theirs. */
function coveredFolder({ request: { settings } }: RunContext, workspace: Workspace): string | null {
  if (!settings.hardGate) return '';
  if (settings.gates) return foldersOf(settings).config;
  const own = Object.entries(workspace.gates).filter(([name]) => !isOfAnotherProject(name));
  return testGatesOf(Object.fromEntries(own)).length > 0 ? (workspace.projectFolder ?? '') : null;
}

/** Adds the gates of the other projects that a change reaches into, as the base has them. The caller holds the checkout. */
export async function reachProjects(context: RunContext, base: string, changed: FileChange[]): Promise<void> {
  const { folder, env } = context;
  const workspace = workspaceOf(context);
  const [covered, known] = [coveredFolder(context, workspace), judgedFolders(context)];
  const outside = changed
    .map(({ path }) => folderOf(path))
    .filter((each) => covered === null || !isWithin(covered, each));
  const folders = [...new Set([...known, ...outside])];
  if (folders.length === new Set(known).size) return;
  await resetGatesCheckout(context, base);
  const had = Object.values(workspace.gates);
  const detected = Object.entries(detectProject(folder.gates, env, folders).gates);
  const gained = detected.filter(([name, command]) => isOfAnotherProject(name) && !had.includes(command));
  const gates = { ...workspace.gates, ...Object.fromEntries(gained) };
  writeAtomically(folder.workspace, JSON.stringify({ ...workspace, gates, reached: folders.slice(1) }));
}
