import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeAll } from '../../system/remove.js';
import { FIXED_TIME, OWN_IDENTITY } from './commits.js';
import { changedFiles } from './diffs.js';
import type { Git } from './git.js';
import { mergeCommits } from './merge.js';

const MOST_PATHS = 100;
const MOST_TRIAL_MERGES = 8;

async function addsNothing(git: Git, from: string, other: string): Promise<boolean> {
  const scratchDir = mkdtempSync(join(tmpdir(), 'autoresearch-merge-'));
  const trial = { from, other, scratchDir, by: OWN_IDENTITY, at: FIXED_TIME };
  const { commit, conflicts } = await mergeCommits(git, trial).finally(() => removeAll(scratchDir));
  return conflicts.length === 0 && (await git.treeOf(commit)) === (await git.treeOf(from));
}

/** Whether `target` has the change from `base` to `commit` under other commits, as after a squash or a rebase. */
async function holdsCopyOf(git: Git, target: string, base: string, commit: string): Promise<boolean> {
  const [own, since] = await Promise.all([changedFiles(git, base, commit), changedFiles(git, commit, target)]);
  const differing = new Set(since.map(({ path }) => path));
  const paths = own.flatMap(({ path }) => (differing.has(path) ? path : [])).slice(0, MOST_PATHS);
  if (paths.length === 0) {
    // A change that only undoes work which the target never had looks merged from the start.
    const fork = await git.ask(['merge-base', base, target]);
    if (!fork || fork === base) return true;
    const ownPaths = own.slice(0, MOST_PATHS).map(({ path }) => path);
    const touched = await git.run(['--literal-pathspecs', 'rev-list', '-1', `${fork}..${target}`, '--', ...ownPaths]);
    return touched !== '' || holdsCopyOf(git, target, fork, commit);
  }
  const listed = await git.run(['--literal-pathspecs', 'rev-list', '--reverse', `${base}..${target}`, '--', ...paths]);
  if (!listed) return false;
  if (/^(- \w+\n?)+$/.test((await git.ask(['cherry', target, commit, base])) ?? '')) return true;
  // A patch's id changes with the lines around it. Later edits may conflict, so earlier commits are tried too.
  for (const each of new Set([target, ...listed.split('\n').slice(0, MOST_TRIAL_MERGES)]))
    if (await addsNothing(git, each, commit)) return true;
  return false;
}

export async function holdsChange(git: Git, target: string, base: string, commit: string): Promise<boolean> {
  return (await git.isAncestor(commit, target)) || holdsCopyOf(git, target, base, commit);
}
