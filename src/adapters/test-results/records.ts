import { z } from 'zod';
import { NESTING, type TestResult } from '../../domain/evidence/test-result.js';
import { parseJson } from '../../system/json.js';
import { leavesOf, NEVER_ENDED, type TestNode } from './leaves.js';
import type { Sources } from './sources.js';

/** One line from a script in bin/results. */
const Line = z.object({
  /** A later line with the same id replaces this one, as when the test ends or is tried again. */
  id: z.number().optional(),
  parent: z.number().optional(),
  file: z.string().nullish(),
  /** Stands in for a file that is not the checkout's. */
  group: z.string().optional(),
  /** Empty for the file as a whole. */
  names: z.array(z.string()),
  status: z.enum(['started', 'passed', 'failed', 'skipped']),
  isSuite: z.boolean().optional(),
  isInline: z.boolean().optional(),
  output: z.string().optional(),
});

function resultOf(
  { file, group, names, status, isInline, output }: z.infer<typeof Line>,
  sources: Sources,
): TestResult {
  const path = file ? sources.pathOf(file) : undefined;
  return {
    group: path ?? group ?? '',
    title: names.length > 0 ? names.join(NESTING) : null,
    ...(status === 'started' ? { status: 'failed', output: NEVER_ENDED } : { status, output }),
    ...(path ? { path } : {}),
    ...(isInline ? { isInline } : {}),
  };
}

/** Reads what our scripts wrote from inside a Node or Python runner. */
export function readRecords(text: string, sources: Sources): TestResult[] {
  const nodes = new Map<number, TestNode<number>>();
  for (const [index, json] of text.split('\n').entries()) {
    const line = parseJson(Line, json);
    if (!line) continue;
    nodes.set(line.id ?? -1 - index, { result: resultOf(line, sources), parent: line.parent, isSuite: line.isSuite });
  }
  return leavesOf(nodes);
}
