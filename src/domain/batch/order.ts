import type { Issue } from '../issue/issue.js';

export type Orderable = Pick<Issue, 'id' | 'dependencies' | 'priority'>;

export type Ordered<T> = { kind: 'order'; issues: T[] } | { kind: 'cycle'; ids: string[] };

function byUrgency(a: Orderable, b: Orderable): number {
  const rank = ({ priority }: Orderable) => priority ?? Number.MAX_SAFE_INTEGER;
  return rank(a) - rank(b) || a.id.length - b.id.length || (a.id < b.id ? -1 : 1);
}

/** Every issue that is left waits for another that is left, so following them must come round. */
function cycleAmong(left: Map<string, Orderable>): string[] {
  const path: string[] = [];
  let [id = ''] = left.keys();
  while (!path.includes(id)) {
    path.push(id);
    id = left.get(id)?.dependencies.find((dependency) => left.has(dependency)) ?? id;
  }
  return [...path.slice(path.indexOf(id)), id];
}

/** By dependencies, then priority, then number. Dependencies outside `issues` do not affect the order. */
export function orderIssues<T extends Orderable>(issues: T[]): Ordered<T> {
  const left = new Map(issues.toSorted(byUrgency).map((issue) => [issue.id, issue]));
  const ordered: T[] = [];
  while (left.size > 0) {
    const next = [...left.values()].find(({ dependencies }) => !dependencies.some((id) => left.has(id)));
    if (!next) return { kind: 'cycle', ids: cycleAmong(left) };
    ordered.push(next);
    left.delete(next.id);
  }
  return { kind: 'order', issues: ordered };
}
