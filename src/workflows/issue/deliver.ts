import { describeWeakening } from '../../domain/gate.js';
import { oneLine } from '../../domain/text.js';
import type { Ending } from '../ending.js';
import { quickActivities } from '../policies.js';
import { type IssueRun, publish, type Work } from './work.js';

export async function deliver(run: IssueRun, work: Work): Promise<Ending> {
  await run.checkpoint();
  const { base, head } = work;
  const commit = await quickActivities('make the commit').squash(run.key, { base, tree: head.tree, at: Date.now() });
  work.best = { ...head, commit };
  publish(run, work);
  const weakenings = head.gate?.weakenings.map(describeWeakening) ?? [];
  if (weakenings.length === 0) return { status: 'completed', reason: null };
  const reason = `the change weakens existing checks (${oneLine(weakenings.join('; '), 400)})`;
  return { status: 'needs_human', reason: `${reason}. If that is intended, go on with -c --allow-test-changes` };
}
