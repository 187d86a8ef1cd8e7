// Issues, and what scripted agents do with them, for batches.
import { until } from '../../support/owner.js';
import { sandbox } from '../../support/sandbox.js';
import { reviewOf } from '../../support/scenario.js';

export const PASS = reviewOf([], [true]);
export const OWN_FILE = { sh: 'echo $AUTORESEARCH_ISSUE > done-$AUTORESEARCH_ISSUE.txt' };
const EASY = { implement: OWN_FILE, review: PASS };

export const bodyOf = (id, more = '') => `${more}\n\n- [ ] done-${id}.txt exists\n`;
export const branchOf = (id) => `autoresearch/issue-${String(id).padStart(3, '0')}`;

/** A sandbox with local issues, each given as its id and what it says besides its one criterion. */
export function backlog(issues, { script = {}, config = {}, ...options } = {}) {
  const gates = { test: 'test -f src/add.js' };
  const box = sandbox({ ...options, issue: null, script: { ...EASY, ...script }, config: { gates, ...config } });
  for (const [id, more] of Object.entries(issues)) {
    box.write({ [`.autoresearch/issues/issue-${id}-part.md`]: `# Part ${id}\n\n${bodyOf(id, more)}` });
  }
  return box;
}

export const independent = (count) => Object.fromEntries(Array.from({ length: count }, (_, at) => [at + 1, '']));

/** The calls made for one issue, as "agent role". */
export const turnsOf = (box, id) =>
  box
    .calls()
    .filter(({ issue }) => issue === String(id))
    .map(({ agent, role }) => `${agent} ${role}`);

/** Each issue's status, from what `--json` prints or from a batch's view. */
export function statusesOf({ results, outcomes }) {
  const all = results ?? outcomes.map(({ result }) => result);
  return Object.fromEntries(all.map(({ issue, status }) => [issue, status]));
}

/** A large history is as good a reason to continue as new as a long one, and is sooner made. */
export async function continueAsNew(handle, { firstExecution }) {
  let signals = 0;
  await until(async () => {
    // Without an end to the large ones, a slow worker would meet the server's limit first.
    await handle.signal('resume', signals++ < 15 ? 'x'.repeat(400_000) : '');
    return (await handle.describe()).runId !== firstExecution;
  });
}
