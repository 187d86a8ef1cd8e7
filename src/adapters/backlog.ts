import type { Item, Selection } from '../domain/batch/board.js';
import { orderIssues } from '../domain/batch/order.js';
import type { Issue } from '../domain/issue.js';
import { allOrProblems, UserError } from '../domain/problems.js';
import type { Tracker } from './tracker.js';

export interface Backlog {
  /** In order. */
  items: (Item & Pick<Issue, 'title' | 'priority' | 'state'>)[];
  /** Issues that nobody with write access has written or labelled. */
  skipped: string[];
}

async function stateOf(tracker: Tracker, id: string): Promise<Issue['state'] | 'missing'> {
  try {
    return (await tracker.isOpen(id)) ? 'open' : 'closed';
  } catch (error) {
    if (error instanceof UserError) return 'missing';
    throw error;
  }
}

async function select(tracker: Tracker, { ids, label }: Selection) {
  const open = await tracker.list(label);
  const unlisted = ids.filter((id) => !open.some(({ issue }) => issue.id === id));
  const others = await allOrProblems(unlisted.map((id) => () => tracker.read(id)));
  // An issue may have several names, of which only its tracker knows the canonical one.
  const named = [...ids, ...others.map(({ id }) => id)];
  const listed = open.filter(({ issue }) => ids.length === 0 || named.includes(issue.id));
  const closed = others.filter(({ state }) => state === 'closed').map((issue) => ({ ...issue, dependencies: [] }));
  return {
    issues: [...closed, ...listed.filter(({ trusted }) => trusted).map(({ issue }) => issue)],
    skipped: listed.filter(({ trusted }) => !trusted).map(({ issue }) => issue.id),
  };
}

/** What a batch would do, and in what order. A cycle is refused. */
export async function surveyBacklog(tracker: Tracker, selection: Selection): Promise<Backlog> {
  const { issues, skipped } = await select(tracker, selection);
  const ordered = orderIssues(issues);
  if (ordered.kind === 'cycle') {
    throw new UserError({
      cause: `These issues depend on each other: ${ordered.ids.join(' → ')}.`,
      fix: 'Remove one of those dependencies.',
    });
  }
  const inside = new Set(issues.map(({ id }) => id));
  const outside = new Map<string, string>();
  for (const id of new Set(issues.flatMap(({ dependencies }) => dependencies))) {
    if (!inside.has(id)) outside.set(id, await stateOf(tracker, id));
  }
  const items = ordered.issues.map(({ id, title, priority, state, dependencies }, position) => {
    const unmet = dependencies.find((other) => (outside.get(other) ?? 'closed') !== 'closed');
    const why = unmet && outside.get(unmet) === 'open' ? 'is open, and not in this batch' : 'cannot be found';
    const after = dependencies.filter((other) => inside.has(other));
    const closed = dependencies.filter((other) => outside.get(other) === 'closed');
    return {
      id,
      title,
      priority,
      state,
      position,
      after,
      closed,
      obstacle: unmet ? `its prerequisite ${unmet} ${why}` : null,
    };
  });
  return { items, skipped };
}
