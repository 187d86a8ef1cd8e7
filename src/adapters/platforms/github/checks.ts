import * as z from 'zod';
import { clip } from '../../../domain/text/text.js';
import { awaited, endOfLog, LONGEST_DETAIL, type Reported, resultOfRun } from '../common/check-verdict.js';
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
  head_sha: text,
  check_suite: z.object({ id: z.number() }).nullish(),
  output: z.object({ title: text, summary: text, text }).optional(),
});
const workflowRunSchema = z.object({
  name: text,
  workflow_id: z.number(),
  event: z.string(),
  check_suite_id: z.number().optional(),
});
const suiteSchema = z.object({
  id: z.number(),
  status: text,
  conclusion: text,
  app: appSchema,
  latest_check_runs_count: z.number(),
});
const statusSchema = z.object({ context: z.string(), state: z.string(), description: text, target_url: text });
const annotationSchema = z.object({
  path: z.string(),
  start_line: z.number(),
  annotation_level: text,
  message: text,
});
type Run = z.infer<typeof runSchema>;

const ACTIONS = 'github-actions';
const MOST_ANNOTATIONS = 20;
const NEVER_RAN: Record<string, string> = {
  startup_failure: 'startup_failure',
  failure: 'startup_failure',
  action_required: 'action_required',
};

/** The reply is more than a wrapped list, which Octokit cannot page. */
async function statusesOf(api: Api, ref: string, page = 1): Promise<z.infer<typeof statusSchema>[]> {
  const schema = z.object({ total_count: z.number(), statuses: z.array(statusSchema) });
  const parameters = { ref, page, per_page: PAGE_SIZE };
  const { statuses, total_count } = await api.call('read statuses', 'GET /commits/{ref}/status', parameters, schema);
  const isLast = statuses.length === 0 || (page === 1 && statuses.length >= total_count);
  return isLast ? statuses : [...statuses, ...(await statusesOf(api, ref, page + 1))];
}

/** The workflow run behind each of a commit's suites. Empty for a token that may not read Actions. */
async function workflowsOn(api: Api, head_sha: string) {
  const runs = await api
    .list('read workflow runs', 'GET /actions/runs', { head_sha }, workflowRunSchema)
    .catch(nullOn(403, 404));
  return new Map(
    runs?.map(({ check_suite_id: id, name, ...run }) => [id, { name, key: `${run.workflow_id} ${run.event}` }]),
  );
}

/** GitHub leaves out a replaced run only within its suite, and each time that a workflow starts it has a new one. */
async function newestOf(api: Api, all: Run[]): Promise<Run[]> {
  const laterThan = ({ id, name, app }: Run) =>
    all.filter((other) => other.name === name && other.app?.slug === app?.slug && other.id > id);
  const twin = all.find((run) => run.app?.slug === ACTIONS && laterThan(run).length > 0);
  const workflows = twin?.head_sha ? await workflowsOn(api, twin.head_sha) : null;
  const keyOf = ({ app, check_suite }: Run) =>
    app?.slug === ACTIONS ? workflows?.get(check_suite?.id)?.key : 'its app';
  // Two workflows may each have a job of one name, so a failure stays where its workflow is not known.
  const replaces = (run: Run, later: Run) =>
    keyOf(run) ? keyOf(run) === keyOf(later) : run.conclusion === 'cancelled';
  return all.filter((run) => !laterThan(run).some((later) => replaces(run, later)));
}

/** All that an Actions job says otherwise is its exit code. The log is a help, so any failure to get it is ignored. */
async function logOf(api: Api, { id, app }: Run): Promise<string> {
  if (app?.slug !== ACTIONS) return '';
  const log = await api.call('read a log', 'GET /actions/jobs/{id}/logs', { id }, z.string()).catch(() => '');
  const end = log.lastIndexOf('##[error]');
  return endOfLog(end < 0 ? log : log.slice(0, end));
}

async function detailsOf(api: Api, run: Run): Promise<string[]> {
  const route = 'GET /check-runs/{id}/annotations';
  const all = await api.list('read annotations', route, { id: run.id }, annotationSchema).catch(nullOn(404));
  const annotations = (all ?? [])
    .toSorted((a, b) => Number(b.annotation_level === 'failure') - Number(a.annotation_level === 'failure'))
    .slice(0, MOST_ANNOTATIONS)
    .map(({ path, start_line, message }) => commentAt(path, start_line, message));
  const { title, summary, text: more } = run.output ?? {};
  const parts = [[title, summary, more].filter(Boolean).join('\n'), annotations.join('\n'), await logOf(api, run)];
  return parts.filter(Boolean).map((part) => clip(part.trim(), LONGEST_DETAIL));
}

export async function checksOn(api: Api, ref: string): Promise<Reported[]> {
  const [runs, statuses] = await Promise.all([
    api.list('read check runs', 'GET /commits/{ref}/check-runs', { ref }, runSchema),
    statusesOf(api, ref),
  ]);
  return [
    ...(await newestOf(api, runs)).map((run) => ({
      ...{ name: run.name, result: resultOfRun(run), details: [] },
      more: () => detailsOf(api, run),
    })),
    ...statuses.map((each) => ({
      name: each.context,
      result: each.state,
      details: [each.description, each.target_url],
    })),
  ];
}

/**
 * A suite tells what its runs cannot: that a job still waits for another, or that a workflow is broken or awaits approval.
 * An app that never reports has an open suite with no runs, and so has a workflow that is yet to start.
 */
export async function checksWithSuites(api: Api, ref: string) {
  // Suites first: one that ends between the two reads must not hide a run that the first did not see.
  const route = 'GET /commits/{ref}/check-suites';
  const suites = (await api.list('read check suites', route, { ref }, suiteSchema).catch(nullOn(404))) ?? [];
  const open = suites.filter(({ status }) => status !== 'completed');
  const dead = suites.filter((suite) => suite.latest_check_runs_count === 0 && NEVER_RAN[suite.conclusion ?? '']);
  const workflows = dead.length > 0 ? await workflowsOn(api, ref) : null;
  const neverRan = dead.flatMap(({ id, app, conclusion }) => {
    const own = workflows?.get(id);
    if (own && suites.some((other) => other.id > id && workflows?.get(other.id)?.key === own.key)) return [];
    return { name: own?.name ?? app?.slug ?? 'CI', result: NEVER_RAN[conclusion ?? ''] ?? '', details: [] };
  });
  const waiting = open.some((suite) => suite.latest_check_runs_count > 0) ? [awaited('a check suite')] : [];
  const checks = [...(await checksOn(api, ref)), ...neverRan, ...waiting];
  return { checks, isPromised: open.some(({ app }) => app?.slug === ACTIONS) };
}
