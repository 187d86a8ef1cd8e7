import * as z from 'zod';
import type { Check } from '../../../domain/delivery/checks.js';
import { awaited, resultOfRun } from '../common/check-verdict.js';
import { commentAt } from '../common/review-comments.js';
import { type Api, text } from './api.js';
import type { ChangeRequest } from './change-requests.js';

const annotationSchema = z.object({ path: text, startLine: z.number().nullish(), message: text });
const runSchema = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  conclusion: text,
  output: z.object({ title: text, summary: text, text }).nullish(),
  annotations: z.array(annotationSchema).nullish(),
});
const statusSchema = z.object({ context: z.string(), state: z.string(), description: text, targetUrl: text });

/** A commit's check runs, the latest of each name, and its statuses. */
export async function checksOn(api: Api, ref: string): Promise<Check[]> {
  const [runs, statuses] = await Promise.all([
    api.list('read check runs', `GET ${api.repo}/checkRuns`, { ref }, runSchema),
    api.list('read commit statuses', `GET ${api.repo}/commits/${ref}/statuses`, {}, statusSchema),
  ]);
  const latest = new Map(runs.sort((a, b) => a.id - b.id).map((run) => [run.name, run]));
  return [
    ...[...latest.values()].map((run) => ({
      name: run.name,
      result: resultOfRun(run),
      details: [
        ...Object.values(run.output ?? {}),
        ...(run.annotations ?? []).map(({ path, startLine, message }) => commentAt(path, startLine, message)),
      ],
    })),
    ...statuses.map((each) => ({
      name: each.context,
      result: each.state,
      details: [each.description, each.targetUrl],
    })),
  ];
}

/** A pipeline that the branch requires may show only here, where running and failed look alike. */
export function requiredChecksOf({ todoList }: ChangeRequest): Check[] {
  const unmet = (todoList?.requirementCheckItems ?? []).filter(
    ({ itemType, pass }) => itemType === 'CI_CHECK' && !pass,
  );
  return unmet.map(() => awaited('required checks'));
}
