import { surveyBacklog } from '../../adapters/backlog.js';
import { openSource } from '../../adapters/sources.js';
import type { BatchRequest, Item } from '../../domain/batch/board.js';
import type { RunContext } from '../context.js';

export async function surveyBatch({ request, repository, env }: RunContext<BatchRequest>) {
  const { tracker } = await openSource(request.source, { git: repository, env });
  const { items, skipped } = await surveyBacklog(tracker, request.selection);
  return {
    items: items.map(({ id, position, after, closed, obstacle }): Item => ({ id, position, after, closed, obstacle })),
    skipped,
  };
}
