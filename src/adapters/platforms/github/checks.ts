import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { clip } from '../../../domain/text/text.js';
import { awaited, hasFailed, resultOfRun, type Verdict, verdictOf } from '../common/check-verdict.js';
import { nullOn } from '../common/refusal.js';
import { commentAt } from '../common/review-comments.js';
import { type Api, PAGE_SIZE } from './api.js';

const text = z.string().nullish();
const appSchema = z.object({ slug: text }).nullish();
const runSchema = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  conclusion: text,
  app: appSchema,
  output: z.object({ title: text, summary: text, text }).optional(),
});
const suiteSchema = z.object({ status: text, app: appSchema, latest_check_runs_count: z.number() });
const statusSchema = z.object({ context: z.string(), state: z.string(), description: text, target_url: text });
const annotationSchema = z.object({
  path: z.string(),
  start_line: z.number(),
  annotation_level: text,
  message: text,
});
type Run = z.infer<typeof runSchema>;

const ACTIONS = 'github-actions';
const MOST_DETAILED = 5;
const MOST_ANNOTATIONS = 20;
const LONGEST_PART = 2500;

/** The reply is more than a wrapped list, which Octokit cannot page. */
async function statusesOf(api: Api, ref: string, page = 1): Promise<z.infer<typeof statusSchema>[]> {
  const schema = z.object({ total_count: z.number(), statuses: z.array(statusSchema) });
  const parameters = { ref, page, per_page: PAGE_SIZE };
  const { statuses, total_count } = await api.call('read statuses', 'GET /commits/{ref}/status', parameters, schema);
  const isLast = statuses.length === 0 || (page === 1 && statuses.length >= total_count);
  return isLast ? statuses : [...statuses, ...(await statusesOf(api, ref, page + 1))];
}

export function reportsOn(api: Api, ref: string) {
  const runs = api.list('read check runs', 'GET /commits/{ref}/check-runs', { ref }, runSchema);
  return Promise.all([runs, statusesOf(api, ref)]);
}

/** A job that waits for another has no check run yet, but its suite is open. Apps that never report have one too. */
async function hasOpenSuite(api: Api, ref: string): Promise<boolean> {
  const route = 'GET /commits/{ref}/check-suites';
  const suites = await api.list('read check suites', route, { ref }, suiteSchema).catch(nullOn(404));
  return (suites ?? []).some(
    ({ status, app, latest_check_runs_count: runs }) => status !== 'completed' && (runs > 0 || app?.slug === ACTIONS),
  );
}

/** All that an Actions job says otherwise is its exit code. The log is a help, so any failure to get it is ignored. */
async function endOfLog(api: Api, { id, app }: Run): Promise<string> {
  if (app?.slug !== ACTIONS) return '';
  const log = await api.call('read a log', 'GET /actions/jobs/{id}/logs', { id }, z.string()).catch(() => '');
  const end = log.lastIndexOf('##[error]');
  const last = (end < 0 ? log : log.slice(0, end)).slice(-LONGEST_PART * 4);
  return stripVTControlCharacters(last.replace(/^\d{4}-\S+Z /gm, '')).slice(-LONGEST_PART);
}

async function detailsOf(api: Api, run: Run): Promise<string[]> {
  const route = 'GET /check-runs/{id}/annotations';
  const all = await api.list('read annotations', route, { id: run.id }, annotationSchema).catch(nullOn(404));
  const annotations = (all ?? [])
    .toSorted((a, b) => Number(b.annotation_level === 'failure') - Number(a.annotation_level === 'failure'))
    .slice(0, MOST_ANNOTATIONS)
    .map(({ path, start_line, message }) => commentAt(path, start_line, message));
  const { title, summary, text: more } = run.output ?? {};
  const parts = [[title, summary, more].filter(Boolean).join('\n'), annotations.join('\n'), await endOfLog(api, run)];
  return parts.filter(Boolean).map((part) => clip(part.trim(), LONGEST_PART));
}

/** CI's verdict on a commit. A `required` check that has not reported yet is pending. */
export async function checksOf(api: Api, commit: string, required: string[]): Promise<Verdict> {
  // Suites first: one that ends between the two reads must not hide a run that the first did not see.
  const isSuiteOpen = await hasOpenSuite(api, commit);
  const [all, statuses] = await reportsOn(api, commit);
  const isReplaced = ({ id, name }: Run) => all.some((other) => other.name === name && other.id > id);
  const runs = all.filter((run) => !(run.conclusion === 'cancelled' && isReplaced(run)));
  const detailed = runs.filter((run) => hasFailed(resultOfRun(run))).slice(0, MOST_DETAILED);
  const reported = await Promise.all([
    ...runs.map(async (run) => ({
      name: run.name,
      result: resultOfRun(run),
      details: detailed.includes(run) ? await detailsOf(api, run) : [],
    })),
    ...statuses.map((each) => ({
      name: each.context,
      result: each.state,
      details: [each.description, each.target_url],
    })),
  ]);
  const missing = required.filter((name) => !reported.some((check) => check.name === name));
  return verdictOf([...reported, ...missing.map(awaited), ...(isSuiteOpen ? [awaited('a check suite')] : [])]);
}
