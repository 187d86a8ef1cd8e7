// Several runs may tell one story: an issue fails, is answered and is merged. The morning has one item for that.
import type { View } from '../journal/view.js';
import type { Spend } from '../run/spend.js';
import { sumOfSpends } from './spending.js';

export interface Story<Run> {
  /** It says how things stand. */
  last: Run;
  /** The keys of its runs, the earliest first. */
  runs: string[];
  spend: Spend;
}

export const isMerged = (view: View) => view.kind === 'issue' && (view.merged || view.changeState === 'merged');

/**
 * A merge ends a story, so an issue that is reopened has two. `nameOf` is the same for runs of the same thing.
 * A batch's spend is that of its issues, which have their own stories, so give no batch.
 */
export function storiesOf<Run extends { view: View; startedAt: Date; spend: Spend }>(
  runs: Run[],
  nameOf: (view: View) => string,
): Story<Run>[] {
  const stories: Story<Run>[] = [];
  const latest = new Map<string, Story<Run>>();
  for (const run of runs.toSorted((a, b) => a.startedAt.getTime() - b.startedAt.getTime())) {
    const story = latest.get(nameOf(run.view));
    // A run that only closes a merged issue tells of the same merge.
    const isSameChange = story && commitOf(story.last.view) === commitOf(run.view) && isMerged(run.view);
    if (story && (!isMerged(story.last.view) || isSameChange)) {
      Object.assign(story, {
        last: run,
        runs: [...story.runs, run.view.key],
        spend: sumOfSpends([story.spend, run.spend]),
      });
      continue;
    }
    const begun = { last: run, runs: [run.view.key], spend: run.spend };
    stories.push(begun);
    latest.set(nameOf(run.view), begun);
  }
  return stories;
}

const commitOf = (view: View) => (view.kind === 'issue' ? view.commit : null);
