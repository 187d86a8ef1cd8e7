import { unifiedDiff } from '../../adapters/git/diffs.js';
import { standInFor } from '../../adapters/git/stand-in.js';
import { isExperiment } from '../../domain/experiment/lab.js';
import { hasHoldout } from '../../domain/experiment/research.js';
import { type FoundHidden, findHidden, hiddenIn, hiddenOnDisk, veilOf } from '../../runs/hidden.js';
import { exclusive } from '../../system/exclusive.js';
import { readRecord, remembered } from '../../system/files.js';
import { hasRealParents } from '../../system/links.js';
import { checkoutAt, type RunContext } from '../run/context.js';

/**
 * Decides what the run hides, unless it has. Only the owner's commit counts: on a branch that `-c` goes on from, an
 * agent's code could name a file to make it seem needed.
 */
export async function decideHidden({ request, folder, repository }: RunContext): Promise<FoundHidden | null> {
  if (!isExperiment(request) || !hasHoldout(request.research)) return null;
  const { research, settings } = request;
  const find = () => {
    const head = readRecord<{ prepared?: { head?: string } }>(folder.workspace)?.prepared?.head;
    return findHidden(repository, research, settings, head ?? settings.targetBranch ?? 'HEAD');
  };
  return exclusive(folder.hidden, () => remembered(folder.hidden, find));
}

/** A diff for a prompt. An attempt from before `-c` may have changed a file that is hidden now. */
export async function shownDiff({ repository, folder }: RunContext, from: string, to: string): Promise<string> {
  const veil = veilOf(folder);
  const shown = (commit: string) => (veil ? standInFor(repository, veil, commit) : commit);
  return unifiedDiff(repository, await shown(from), await shown(to));
}

/** The hidden paths that one of the run's checkouts has now. */
export async function hiddenAt(context: RunContext, dir: string): Promise<string[]> {
  const hidden = hiddenIn(context.folder);
  const paths = hidden ? await hiddenOnDisk(checkoutAt(context, dir).git, hidden) : [];
  return paths.filter((path) => hasRealParents(dir, path));
}
