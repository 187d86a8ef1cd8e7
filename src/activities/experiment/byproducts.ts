import { join } from 'node:path';
import { globMatcher } from '../../domain/text/globs.js';
import { readRecord, writeAtomically } from '../../system/files.js';
import { checkoutAt } from '../run/context.js';
import type { ExperimentContext } from './context.js';

const recordOf = ({ folder }: ExperimentContext) => join(folder.dir, 'byproducts.json');
const known = (context: ExperimentContext) => readRecord<string[]>(recordOf(context)) ?? [];

/** Remembers the files that the evaluator or the guard leaves behind on the baseline. */
export async function noteByproducts(context: ExperimentContext): Promise<void> {
  const list = ['ls-files', '-z', '--others', '--exclude-standard', '--directory'];
  const found = (await checkoutAt(context, context.folder.gates).git.run(list)).split('\0').filter(Boolean);
  if (found.length > 0) writeAtomically(recordOf(context), JSON.stringify([...new Set([...known(context), ...found])]));
}

/** An agent that tries the evaluator leaves them too, which must not cost it its experiment. */
export function byproductMatcher(context: ExperimentContext): (path: string) => boolean {
  const entries = known(context);
  const isAllowed = globMatcher(context.request.research.allowed);
  return (path) =>
    !isAllowed(path) && entries.some((entry) => (entry.endsWith('/') ? path.startsWith(entry) : path === entry));
}
