import { distance } from 'fastest-levenshtein';
import { UserError } from '../../../domain/text/problems.js';
import { hasLabel } from './tracker.js';

const MOST_SHOWN = 10;

const plain = (name: string) => name.toLowerCase().replace(/[\s_-]/g, '');
const quoted = (names: string[], joint: string) => names.map((name) => JSON.stringify(name)).join(joint);

/** Nearest first. A slip is one wrong letter in three, or two letters in each other's place. */
function nearTo(label: string, names: string[]): string[] {
  const typed = plain(label);
  const isSwap = (name: string) => [...name].sort().join() === [...typed].sort().join();
  return [...new Set(names)]
    .map((name) => ({ name, edits: distance(typed, plain(name)) }))
    .filter(({ name, edits }) => edits <= typed.length / 3 || (edits === 2 && isSwap(plain(name))))
    .sort((a, b) => a.edits - b.edits)
    .map(({ name }) => name)
    .slice(0, MOST_SHOWN);
}

/** For a service with a list of labels. `create` says how to add one to that. */
export function requireAmong(label: string, names: string[], place: string, create: string): void {
  if (hasLabel(names, label)) return;
  const [near, all] = [nearTo(label, names), [...new Set(names)].sort()];
  const others = all.length > 0 ? `Its labels are ${quoted(all.slice(0, MOST_SHOWN), ', ')}` : 'It has no labels';
  const hint = near.length > 0 ? `Did you mean ${quoted(near, ' or ')}?` : `${others}${all[MOST_SHOWN] ? ', …' : '.'}`;
  throw new UserError({ cause: `${place} has no label ${JSON.stringify(label)}.`, fix: `${hint} ${create}` });
}

/** Where a label exists only by being used, a watch may start before it is. */
export function requireNoSlip(label: string, used: string[], place: string): void {
  if (label.includes(',')) requireAmong(label, used, place, 'Give one label.');
  if (nearTo(label, used).length > 0) requireAmong(label, used, place, 'If not, put the label on one issue first.');
}
