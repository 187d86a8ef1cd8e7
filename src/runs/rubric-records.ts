// The latest reading of each case under each version, in the run's folder.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from '../adapters/git/git.js';
import type { CaseChange, CaseRecord } from '../domain/experiment/rubric-record.js';
import type { ExperimentView } from '../domain/experiment/view.js';
import { namesIn, readRecord, writeAtomically } from '../system/files.js';
import { runFolder } from './folder.js';

/** By tree, since a revert gives the best version a new commit. */
const dirOf = (homeDir: string, key: string, tree: string) => join(runFolder({ dir: homeDir }, key).dir, 'cases', tree);

export function writeCase(homeDir: string, key: string, tree: string, index: number, record: CaseRecord): void {
  const dir = dirOf(homeDir, key, tree);
  mkdirSync(dir, { recursive: true });
  writeAtomically(join(dir, `${index}.json`), JSON.stringify(record));
}

/** By the case's place in the rubric. `keys` are a run and those that it goes on from, whose folders may be gone. */
export function readCases(homeDir: string, keys: string[], tree: string): Map<number, CaseRecord> {
  const cases = new Map<number, CaseRecord>();
  for (const dir of keys.map((key) => dirOf(homeDir, key, tree))) {
    for (const name of namesIn(dir).filter((each) => /^\d+\.json$/.test(each))) {
      const record = readRecord<CaseRecord>(join(dir, name));
      if (record) cases.set(Number.parseInt(name, 10), record);
    }
  }
  return cases;
}

/** Empty for an evaluator's run, and where the run's folder is gone. */
export async function caseChanges(homeDir: string, git: Git, view: ExperimentView): Promise<CaseChange[]> {
  const treeOf = async (commit?: string | null) =>
    commit && (await git.commitOf(commit)) ? await git.treeOf(commit) : null;
  const [first, last] = await Promise.all([treeOf(view.baselineCommit), treeOf(view.commit)]);
  const casesOf = (tree: string | null) => (tree ? readCases(homeDir, view.keys, tree) : new Map<number, CaseRecord>());
  const [befores, afters] = [casesOf(first), casesOf(last === first ? null : last)];
  return [...new Map([...befores, ...afters])]
    .sort(([a], [b]) => a - b)
    .map(([index, { name, input, isHeldOut }]) => ({
      ...{ name, input, isHeldOut },
      before: befores.get(index) ?? null,
      after: afters.get(index) ?? null,
    }));
}
