import { ABANDONED, type Item, isWatch, notOffered, type Selection } from '../../domain/batch/board.js';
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

type Selected = Pick<Issue, 'id' | 'title' | 'priority' | 'state' | 'dependencies'> &
  Partial<Pick<Item, 'obstacle' | 'stamp'>>;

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

const notLabelled = (label: string | null) => `nobody with write access put the label ${label} on its present text`;

/** An issue that was asked for by name is always accounted for, even where it cannot be taken. */
function obstacleTo({ id, state, abandoned }: Issue, skipped: string[], label: string | null): string | null {
  if (state === 'closed') return abandoned ? `it ${ABANDONED}` : null;
  if (skipped.includes(id)) return notOffered(label);
  return label ? `it is not labelled ${label}` : 'the tracker does not list it yet';
}

async function select(
  tracker: Tracker,
  selection: Selection,
): Promise<{ issues: Selected[] } & Omit<Backlog, 'items'>> {
  const { ids, label, lands } = selection;
  const watches = isWatch({ selection });
  const { issues: open, unreadable } = await tracker.survey(label);
  const unlisted = ids.filter((id) => !open.some((each) => isOffered(each) && each.issue.id === id));
  const broken = unreadable.filter(({ id }) => ids.includes(id));
  const readable = unlisted.filter((id) => !broken.some((each) => each.id === id));
  const read = await allOrProblems(readable.map((id) => () => tracker.read(id)));
  // An issue may have several names, of which only its tracker knows the canonical one.
  const named = [...ids, ...read.map(({ id }) => id)];
  const listed = open.filter(({ issue }) => ids.length === 0 || named.includes(issue.id));
  const reasons = new Map<string, string[]>();
  for (const { issue, busy, ...trust } of listed) {
    // In a watch it is the label that starts the work, so who wrote the issue does not matter.
    const distrust = watches ? !trust.trusted && notLabelled(label) : !isOffered(trust) && notOffered(label);
    const why = distrust || (ids.length === 0 && busy);
    if (why) reasons.set(why, [...(reasons.get(why) ?? []), issue.id]);
  }
  const passed = new Set([...reasons.values()].flat());
  const skipped = listed.map(({ issue }) => issue.id).filter((id) => passed.has(id));
  const taken = listed.flatMap(({ issue, stamp }) =>
    passed.has(issue.id) ? [] : { ...issue, ...(watches && { stamp }) },
  );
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
  const blocked = broken.map(({ id, problem }): Selected => {
    const obstacle = `it cannot be read: ${problem.cause} ${problem.fix}`;
    return { id, title: `Issue ${id}`, priority: null, state: 'open', dependencies: [], obstacle };
  });
  for (const { id, problem } of ids.length === 0 ? unreadable : []) {
    skipped.push(id);
    whySkipped.push(`Skipped ${id}: ${problem.cause} ${problem.fix}`);
  }
  return { issues: [...blocked, ...others, ...taken], skipped, whySkipped };
}

/** A batch refuses a cycle. A watch must go on, so there it is an obstacle to the issues in it. */
function inOrder(issues: Selected[], selection: Selection): Selected[] {
  for (let left = issues; ; ) {
    const ordered = orderIssues(left);
    if (ordered.kind === 'order') return ordered.issues;
    const cycle = ordered.ids.join(' → ');
    if (!isWatch({ selection }))
      throw new UserError({
        cause: `These issues depend on each other: ${cycle}.`,
        fix: 'Remove one of those dependencies.',
      });
    const obstacle = `issues ${cycle} depend on each other`;
    left = left.map((issue) => (ordered.ids.includes(issue.id) ? { ...issue, dependencies: [], obstacle } : issue));
  }
}

/** What a batch would do, and in what order. */
export async function surveyBacklog(tracker: Tracker, selection: Selection): Promise<Backlog> {
  const { issues, ...passedOver } = await select(tracker, selection);
  const ordered = inOrder(issues, selection);
  const inside = new Set(issues.map(({ id }) => id));
  const outside = new Map<string, string | null>();
  for (const id of new Set(issues.flatMap(({ dependencies }) => dependencies))) {
    if (!inside.has(id)) outside.set(id, await whyUnmet(tracker, id));
  }
  const items = ordered.map(({ id, title, priority, state, dependencies, obstacle: own, stamp }, position) => {
    const unmet = dependencies.find((other) => outside.get(other));
    const why = unmet && outside.get(unmet);
    const told =
      why === STILL_OPEN && isWatch({ selection }) ? `is open, and not offered with the label ${selection.label}` : why;
    const obstacle = own ?? (unmet ? `its prerequisite ${unmet} ${told}` : null);
    const after = dependencies.filter((other) => inside.has(other));
    const closed = dependencies.filter((other) => outside.get(other) === null);
    return { id, title, priority, state, position, after, closed, obstacle, ...(stamp && { stamp }) };
  });
  return { items, ...passedOver };
}
