import { Git } from '../adapters/git/git.js';
import { UserError } from '../domain/text/problems.js';
import { findPlace, type Place } from '../runs/project.js';
import type { RunRecord } from '../runs/records.js';
import type { Environment } from '../system/environment.js';

export interface DiffOptions {
  /** Only the files, with how many lines each has gained and lost. */
  stat?: boolean;
}

const SHOW = ['diff-tree', '-r', '-M', '--no-color', '--no-ext-diff', '--ignore-submodules=none'];

/** A run's best work as a patch on its base, with any edits that wait for the owner's word. Empty where it has none. */
export async function diffOf({ view, carry }: RunRecord, here: Place | null, env: Environment, { stat }: DiffOptions) {
  if (view.kind !== 'issue' && view.kind !== 'experiment')
    throw new UserError({ cause: `${view.run} makes no change of its own.`, fix: 'Name an issue or an experiment.' });
  const { base, commit } = view;
  if (!base || !commit) return '';
  const there = await findPlace(view.project, env).catch(() => null);
  for (const { top } of [here ?? [], there ?? []].flat()) {
    const git = new Git(top, env);
    if (!(await git.commitOf(commit))) continue;
    const held = carry?.best.withheld.map((edit) => [`${edit.commit}^`, edit.commit, '--', edit.path]) ?? [];
    const show = (range: string[]) => ['--literal-pathspecs', ...SHOW, stat ? '--stat' : '--patch', ...range];
    const text = await git.runAll(...[[base, commit], ...held].map(show));
    return text && `${text}\n`;
  }
  throw new UserError({
    cause: `The commit ${commit.slice(0, 8)} of ${view.run} is not in this repository.`,
    fix: `Run this in its project, ${view.project}, on the machine ${view.host}.`,
  });
}
