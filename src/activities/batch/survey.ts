import { type Backlog, surveyBacklog } from '../../adapters/platforms/backlog.js';
import { openSource } from '../../adapters/platforms/index.js';
import type { BatchRequest, Item } from '../../domain/batch/board.js';
import { clip, oneLine } from '../../domain/text/text.js';
import { sourceToRead } from '../../runs/outset.js';
import type { RunContext } from '../run/context.js';

const MOST_REASONS = 10;

export async function surveyBatch({ request, repository, env, redact }: RunContext<BatchRequest>) {
  const { tracker } = await openSource(sourceToRead(request), { git: repository, env });
  const { items, whySkipped } = await surveyBacklog(tracker, request.selection);
  const forHistory = ({ priority, state, ...item }: Backlog['items'][number]): Item => ({
    ...item,
    title: oneLine(redact(item.title), 60),
  });
  return { items: items.map(forHistory), whySkipped: whySkipped.slice(0, MOST_REASONS).map((why) => clip(why, 2000)) };
}
