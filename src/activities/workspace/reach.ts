import { join } from 'node:path';
import type { FileChange } from '../../adapters/git/diffs.js';
import { isOfAnotherProject, testGatesOf } from '../../domain/evidence/gate.js';
import { foldersOf } from '../../domain/run/settings.js';
import { folderOf, isWithin, upFrom } from '../../domain/text/folders.js';
import { detectProject } from '../../project/index.js';
import { mayBeProject } from '../../project/parts.js';
import { writeAtomically } from '../../system/files.js';
import { judgedFolders, type RunContext, type Workspace, workspaceOf } from '../run/context.js';
import { resetGatesCheckout } from './checkouts.js';

/** Whether the run's gates judge every change in a folder. Configured gates judge all that is in theirs. */
function coverOf(
  { request: { settings }, folder: places }: RunContext,
  workspace: Workspace,
): (folder: string) => boolean {
  if (!settings.hardGate) return () => true;
  if (settings.gates) return (folder) => isWithin(foldersOf(settings).config, folder);
  const own = Object.entries(workspace.gates).filter(([name]) => !isOfAnotherProject(name));
  if (testGatesOf(Object.fromEntries(own)).length === 0) return () => false;
  const isProject = (folder: string) => [places.work, places.gates].some((dir) => mayBeProject(join(dir, folder)));
  const top = workspace.projectFolder ?? '';
  return (folder) => upFrom(folder).find((each) => each === top || isProject(each)) === top;
}

/** Adds the gates of the other projects that a change reaches into, as the base has them. The caller holds the checkout. */
export async function reachProjects(context: RunContext, base: string, changed: FileChange[]): Promise<void> {
  const { folder, env } = context;
  const workspace = workspaceOf(context);
  const [isCovered, known] = [coverOf(context, workspace), judgedFolders(context)];
  const outside = [...new Set(changed.map(({ path }) => folderOf(path)))].filter((each) => !isCovered(each));
  const folders = [...new Set([...known, ...outside])];
  if (folders.length === new Set(known).size) return;
  await resetGatesCheckout(context, base);
  const had = Object.values(workspace.gates);
  const detected = Object.entries(detectProject(folder.gates, env, folders).gates);
  const gained = detected.filter(([name, command]) => isOfAnotherProject(name) && !had.includes(command));
  const gates = { ...workspace.gates, ...Object.fromEntries(gained) };
  writeAtomically(folder.workspace, JSON.stringify({ ...workspace, gates, reached: folders.slice(1) }));
}
