import type { TestResult } from '../../domain/evidence/test-result.js';

export interface TestNode<Id> {
  result: TestResult;
  parent?: Id;
  isSuite?: boolean;
}

/** The tests that hold no others. A suite or parent stays only if it failed and nothing in it did. */
export function leavesOf<Id>(nodes: Map<Id, TestNode<Id>>): TestResult[] {
  const parents = new Set<Id | undefined>();
  const explained = new Set<Id>();
  for (const { parent, result } of nodes.values()) {
    parents.add(parent);
    if (result.status !== 'failed') continue;
    for (let id = parent; id !== undefined && !explained.has(id); id = nodes.get(id)?.parent) explained.add(id);
  }
  return [...nodes].flatMap(([id, { result, isSuite }]) => {
    const isLeaf = !isSuite && !parents.has(id);
    return isLeaf || (result.status === 'failed' && !explained.has(id)) ? [result] : [];
  });
}

export const NEVER_ENDED = 'The test started and never ended.';
