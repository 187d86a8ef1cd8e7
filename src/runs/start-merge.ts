// `merge`: everything that would keep a local change from landing is looked for before any run starts.
import { editsInTheWay, tipOf } from '../adapters/git/fast-forward.js';
import { Git } from '../adapters/git/git.js';
import type { Issue } from '../domain/issue/issue.js';
import { droppedFrom, type Layer } from '../domain/loop/stack.js';
import type { Standing } from '../domain/loop/standing.js';
import { isOpen } from '../domain/run/result.js';
import { foldersOf } from '../domain/run/settings.js';
import { allOrProblems, UserError } from '../domain/text/problems.js';
import type { Environment } from '../system/environment.js';
import { factsAbout } from './facts.js';
import { requireLandable, targetOf } from './follow-up.js';
import type { Connection, Started } from './launch.js';
import { standingsBeside, unlandedIn } from './stack.js';
import { type BatchOptions, checkBatch, startBatch } from './start-batch.js';
import { type CheckedIssue, checkIssue, startIssue } from './start-issue.js';

export type MergeOptions = Omit<BatchOptions, 'label' | 'merge' | 'concurrency'>;

/** A standing from 0.1.0 does not say what its work is built on, so its issue's dependencies are asked too. */
function layersOf({ carry }: Standing, { dependencies }: Issue, others: Map<string, Standing>): Layer[] {
  // The run will restack it without a prerequisite that has been taken out.
  if (carry?.stack && droppedFrom(carry.stack, dependencies).length > 0) return [];
  if (carry?.edition) return carry.stack?.layers ?? [];
  return dependencies.flatMap((id) => {
    const { base, commit } = others.get(id)?.view ?? {};
    return base && commit ? { id, base, commit, edition: null } : [];
  });
}

async function requireReady({ top, env, settings, source, issue }: CheckedIssue, named: string[]): Promise<void> {
  if (source.hasForge) {
    throw new UserError({
      cause: `merge lands local branches, and the change for issue ${issue.id} goes to ${source.kind}.`,
      fix: `Merge it there, or have that done: autoresearch start -c ${issue.id} --merge auto`,
    });
  }
  const [git, folder] = [new Git(top, env), foldersOf(settings).project];
  const others = await standingsBeside(git, folder, source.kind);
  const last = others.get(issue.id) ?? null;
  // Only history can tell what has become of a run that has not recorded its end.
  if (last && isOpen(last.view.status)) return;
  const facts = last && (await factsAbout(git, folder, last, issue, null));
  requireLandable(issue.id, facts?.text === 'another' ? null : last, facts);
  const { base, commit } = last?.view ?? {};
  if (!last || !base || !commit || facts?.change !== 'waiting') return;
  const target = await targetOf(git, settings, last);
  const tip = (await tipOf(git, target)) ?? base;
  const unlanded = await unlandedIn(git, others, { layers: layersOf(last, issue, others), tip, forge: null });
  const missing = unlanded.filter((id) => !named.includes(id));
  if (missing.length > 0) {
    throw new UserError({
      cause: `Issue ${issue.id} is built on ${missing.join(', ')}, whose work ${target} does not have.`,
      fix: missing.every((id) => others.get(id)?.view.status === 'completed' || others.get(id)?.view.isLanding)
        ? `Land them together: autoresearch merge ${[...missing, ...named].join(' ')}`
        : `Finish that or merge it by hand, or take the dependency out of issue ${issue.id}.`,
    });
  }
  const edits = await editsInTheWay(git, { target, base, commit });
  if (edits) throw new UserError(edits);
}

/** One issue gets a run of its own. Several get a batch, which lands them one at a time. */
export async function checkMerge(written: string[], options: MergeOptions, env: Environment) {
  const all = await allOrProblems(written.map((id) => () => checkIssue(id, options, env)));
  const ids = [...new Set(all.map(({ issue }) => issue.id))];
  await allOrProblems(all.map((checked) => () => requireReady(checked, ids)));
  const [first] = all;
  if (!first) throw new UserError({ cause: 'No issue is named.', fix: 'Name those to land: autoresearch merge 10' });
  if (ids.length === 1) return (caller: Connection): Promise<Started> => startIssue(caller, { ...first, mode: 'land' });
  const batch = await checkBatch(ids, options, env, { lands: true });
  return (caller: Connection) => startBatch(caller, { ...batch, settings: { ...batch.settings, concurrency: 1 } });
}
