import { ABANDONED, type Item, notOffered, type Selection } from '../../domain/batch/board.js';
import { orderIssues } from '../../domain/batch/order.js';
import type { Issue } from '../../domain/issue/issue.js';
import { allOrProblems, UserError } from '../../domain/text/problems.js';
import { isOffered, type Tracker } from './common/tracker.js';

export interface Backlog {
  /** In order. */
  items: (Item & Pick<Issue, 'priority' | 'state'>)[];
  /** Issues that nobody with write access has offered, that are others' to do, or that cannot be read. */
  skipped: string[];
  /** A sentence for each reason. */
  whySkipped: string[];
}

type Selected = Issue & { obstacle?: string | null };

export const STILL_OPEN = 'is open, and not in this batch';

/** Why a prerequisite outside the batch does not count as done. */
export async function whyUnmet(tracker: Tracker, id: string): Promise<string | null> {
  try {
    const { state, abandoned } = await (tracker.stateOf ?? tracker.read)(id);
    if (state === 'open') return STILL_OPEN;
    return abandoned ? ABANDONED : null;
  } catch (error) {
    if (error instanceof UserError) return `cannot be read: ${error.problems[0]?.cause}`;
    throw error;
  }
}

/** An issue that was asked for by name is always accounted for, even where it cannot be taken. */
function obstacleTo({ id, state, abandoned }: Issue, skipped: string[], label: string | null): string | null {
  if (state === 'closed') return abandoned ? `it ${ABANDONED}` : null;
  if (skipped.includes(id)) return notOffered(label);
  return label ? `it is not labelled ${label}` : 'the tracker does not list it yet';
}

async function select(
  tracker: Tracker,
  { ids, label, lands }: Selection,
): Promise<{ issues: Selected[] } & Omit<Backlog, 'items'>> {
  const { issues: open, unreadable } = await tracker.survey(label);
  const unlisted = ids.filter((id) => !open.some((each) => isOffered(each) && each.issue.id === id));
  const read = await allOrProblems(unlisted.map((id) => () => tracker.read(id)));
  // An issue may have several names, of which only its tracker knows the canonical one.
  const named = [...ids, ...read.map(({ id }) => id)];
  const listed = open.filter(({ issue }) => ids.length === 0 || named.includes(issue.id));
  const reasons = new Map<string, string[]>();
  for (const { issue, busy, ...trust } of listed) {
    const why = isOffered(trust) ? ids.length === 0 && busy : notOffered(label);
    if (why) reasons.set(why, [...(reasons.get(why) ?? []), issue.id]);
  }
  const passed = new Set([...reasons.values()].flat());
  const skipped = listed.map(({ issue }) => issue.id).filter((id) => passed.has(id));
  const taken = listed.map(({ issue }) => issue).filter(({ id }) => !passed.has(id));
  const left = read.filter(({ id }) => !taken.some((issue) => issue.id === id));
  // Closed issues keep their order, since their changes may have to be landed or restacked.
  const isOrdered = (id: string) =>
    lands ? named.includes(id) : left.some((each) => each.id === id && each.state === 'closed');
  const others = left.map((issue) => ({
    ...issue,
    dependencies: issue.state === 'closed' ? issue.dependencies.filter(isOrdered) : [],
    obstacle: obstacleTo(issue, skipped, label),
  }));
  const whySkipped = [...reasons].map(([why, which]) => `Skipped ${which.join(', ')}: ${why}.`);
  // One that is named has been refused by now.
  for (const { id, problem } of ids.length === 0 ? unreadable : []) {
    skipped.push(id);
    whySkipped.push(`Skipped ${id}: ${problem.cause} ${problem.fix}`);
  }
  return { issues: [...others, ...taken], skipped, whySkipped };
}

/** What a batch would do, and in what order. A cycle is refused. */
export async function surveyBacklog(tracker: Tracker, selection: Selection): Promise<Backlog> {
  const { issues, ...passedOver } = await select(tracker, selection);
  const ordered = orderIssues(issues);
  if (ordered.kind === 'cycle') {
    throw new UserError({
      cause: `These issues depend on each other: ${ordered.ids.join(' → ')}.`,
      fix: 'Remove one of those dependencies.',
    });
  }
  const inside = new Set(issues.map(({ id }) => id));
  const outside = new Map<string, string | null>();
  for (const id of new Set(issues.flatMap(({ dependencies }) => dependencies))) {
    if (!inside.has(id)) outside.set(id, await whyUnmet(tracker, id));
  }
  const items = ordered.issues.map(({ id, title, priority, state, dependencies, obstacle: own }, position) => {
    const unmet = dependencies.find((other) => outside.get(other));
    const obstacle = own ?? (unmet ? `its prerequisite ${unmet} ${outside.get(unmet)}` : null);
    const after = dependencies.filter((other) => inside.has(other));
    const closed = dependencies.filter((other) => outside.get(other) === null);
    return { id, title, priority, state, position, after, closed, obstacle };
  });
  return { items, ...passedOver };
}
