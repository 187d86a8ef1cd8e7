// Checks the prerequisites' work that an issue is built on against what has become of it.
import type { Git } from '../adapters/git/git.js';
import { holdsChange } from '../adapters/git/landed.js';
import type { Forge } from '../adapters/platforms/common/forge.js';
import { droppedFrom, editionOf, type Layer, type Stack } from '../domain/loop/stack.js';
import type { Standing } from '../domain/loop/standing.js';
import { readStandings } from './standings.js';

type Others = Map<string, Standing>;

/** The standings of a project's issues from one source, by id. */
export async function standingsBeside(git: Git, folder: string, source: string): Promise<Others> {
  const all = await readStandings(git, folder);
  return new Map(all.flatMap((standing) => (standing.view.source === source ? [[standing.view.issue, standing]] : [])));
}

async function isIn(git: Git, tip: string, { base, commit }: { base: string | null; commit: string | null }) {
  return Boolean(base && commit && (await git.commitOf(commit)) && (await holdsChange(git, tip, base, commit)));
}

/**
 * The prerequisites that have been revised or redone, or that are not among the issue's `dependencies` any more. Work
 * that was merged as it was built on is no longer theirs to withdraw: what came later began on top of it.
 */
export async function staleIn(git: Git, others: Others, stack: Stack, tip: string | null, dependencies?: string[]) {
  const stale: string[] = [];
  for (const layer of stack.layers) {
    const standing = others.get(layer.id);
    const hasChanged = standing && editionOf(standing.carry) !== layer.edition;
    if (!hasChanged && !droppedFrom(stack, dependencies).includes(layer.id)) continue;
    const holder = (hasChanged && standing.view.base) || tip;
    if (!holder || !(await isIn(git, holder, layer))) stale.push(layer.id);
  }
  return stale;
}

/** The prerequisites whose work has not reached `tip`, as it was built on or as it is now. */
export async function unlandedIn(
  git: Git,
  others: Others,
  { layers, tip, forge }: { layers: Layer[]; tip: string; forge: Forge | null },
): Promise<string[]> {
  const unlanded: string[] = [];
  for (const layer of layers) {
    const { view, carry } = others.get(layer.id) ?? {};
    const change = carry?.delivery.change;
    const hasLanded =
      (view && (await isIn(git, tip, view))) ||
      (await isIn(git, tip, layer)) ||
      (change && (await forge?.inspect(change, layer.commit))?.state === 'merged');
    if (!hasLanded) unlanded.push(layer.id);
  }
  return unlanded;
}
