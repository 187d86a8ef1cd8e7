import { Git } from '../adapters/git/git.js';
import { UserError } from '../domain/text/problems.js';
import { findPlace, type Place } from '../runs/project.js';
import type { RunRecord } from '../runs/records.js';
import type { Environment } from '../system/environment.js';

export interface DiffOptions {
  /** Only the files, with how many lines each has gained and lost. */
  stat?: boolean;
}

/** Two commits, and any paths to keep to. */
type Range = string[];

const SHOW = ['diff-tree', '-r', '-M', '--no-color', '--no-ext-diff', '--ignore-submodules=none'];
const show = (format: string, range: Range) => ['--literal-pathspecs', ...SHOW, format, ...range];

function patchOf(git: Git, change: Range, held: Range[]): Promise<string> {
  return git.runAll(...[change, ...held].map((range) => show('--patch', range)));
}

/** git's summary counts the change alone. The held-back files follow it, one a line. */
async function statOf(git: Git, change: Range, held: Range[]): Promise<string> {
  const [files = '', ...edits] = await Promise.all([change, ...held].map((range) => git.run(show('--stat', range))));
  const heldBack = edits.map((stat) => stat.split('\n')[0]).join('\n');
  return [files, heldBack && `Held back until you approve:\n${heldBack}`].filter(Boolean).join('\n\n');
}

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
    const text = await (stat ? statOf : patchOf)(git, [base, commit], held);
    return text && `${text}\n`;
  }
  throw new UserError({
    cause: `The commit ${commit.slice(0, 8)} of ${view.run} is not in this repository.`,
    fix: `Run this in its project, ${view.project}, on the machine ${view.host}.`,
  });
}
