import * as z from 'zod';
import { awaited, endOfLog, type Reported } from '../common/check-verdict.js';
import { nullOn } from '../common/refusal.js';
import type { Rest } from '../common/rest.js';

export const pipelineSchema = z.object({
  id: z.number(),
  sha: z.string(),
  ref: z.string().nullish(),
  status: z.string(),
});
export type Pipeline = z.infer<typeof pipelineSchema>;

const jobSchema = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  allow_failure: z.boolean().nullish(),
  failure_reason: z.string().nullish(),
  web_url: z.string().nullish(),
  // Only an outside service's status has these.
  description: z.string().nullish(),
  target_url: z.string().nullish(),
});
const bridgeSchema = jobSchema.extend({
  downstream_pipeline: pipelineSchema.extend({ project_id: z.number().optional() }).nullish(),
});
type Job = z.infer<typeof jobSchema>;

/** Any other reason is the runner's, the quota's or the configuration's. */
const OWN_FAULT =
  /^(script_failure|job_execution_(server_)?timeout|server_timeout_\w+|trace_size_exceeded|unknown_failure)$/;
const ENDED = ['success', 'failed', 'canceled', 'skipped', 'manual'];

function resultOf({ status, allow_failure, failure_reason }: Job, pipeline: Pipeline): string {
  if (allow_failure && status !== 'success') return 'neutral';
  // It holds the pipeline up only once all before it has ended.
  if (status === 'manual') return pipeline.status === 'manual' ? 'action_required' : 'skipped';
  return status === 'failed' && !OWN_FAULT.test(failure_reason ?? 'unknown_failure') ? 'startup_failure' : status;
}

/** `project` is where a pipeline that another has triggered may be. */
async function checksIn(api: Rest, pipeline: Pipeline, project = ''): Promise<Reported[]> {
  const [what, at] = [`read pipeline ${pipeline.id}`, `${project}pipelines/${pipeline.id}`];
  const [jobs, bridges] = await Promise.all([
    api.list(what, `GET ${at}/jobs`, {}, jobSchema),
    api.list(what, `GET ${at}/bridges`, {}, bridgeSchema),
  ]);
  const checkOf = (job: Job): Reported => ({
    name: job.name,
    result: resultOf(job, pipeline),
    details: [job.description, job.web_url ?? job.target_url],
  });
  // The log is a help, so any failure to get it is ignored.
  const logOf = ({ id }: Job) =>
    api.download('read a log', `GET ${project}jobs/${id}/trace`, 'tail').then(
      (log) => [endOfLog(log.toString())],
      () => [],
    );
  const checks: Reported[] = jobs.map((job) => ({ ...checkOf(job), more: () => logOf(job) }));
  for (const { downstream_pipeline: child, ...bridge } of bridges) {
    const own = checkOf(bridge);
    const inChild =
      own.result === 'failed' &&
      child &&
      (await checksIn(api, child, `/projects/${child.project_id}/`).catch(nullOn(403, 404)));
    checks.push(...(inChild || [own]));
  }
  if (!ENDED.includes(pipeline.status)) return [...checks, awaited('the pipeline')];
  const isTold = checks.some(({ result }) => !['success', 'neutral', 'skipped'].includes(result));
  if (isTold || (pipeline.status === 'success' && checks.length > 0)) return checks;
  // What is left is an outside service's statuses, or a configuration that gave no job.
  const route = `GET ${project}repository/commits/${pipeline.sha}/statuses` as const;
  const statuses = await api.list(what, route, { pipeline_id: pipeline.id }, jobSchema);
  const outside = statuses.filter(({ name }) => !checks.some((check) => check.name === name)).map(checkOf);
  const isExplained = pipeline.status === 'success' || outside.some(({ result }) => result !== 'success');
  const result = { failed: 'startup_failure', manual: 'action_required' }[pipeline.status] ?? pipeline.status;
  return [...checks, ...outside, ...(isExplained ? [] : [{ name: 'the pipeline', result, details: [] }])];
}

/** Those of the latest pipeline of a commit or a branch. */
export async function checksOn(api: Rest, ref: string): Promise<Reported[]> {
  const query = { [/^[\da-f]{40,}$/.test(ref) ? 'sha' : 'ref']: ref, per_page: 1 };
  const [latest] = await api.call('read pipelines', 'GET pipelines', query, z.array(pipelineSchema));
  return latest ? checksIn(api, latest) : [];
}

/** Those of a merge request's pipeline, if that is for `head`. One on merged results is for a child of that commit. */
export async function checksFor(api: Rest, pipeline: Pipeline | null, head: string) {
  const parentsOf = ({ sha }: Pipeline) =>
    api.call('read a commit', `GET repository/commits/${sha}`, {}, z.object({ parent_ids: z.array(z.string()) }));
  const isOurs =
    pipeline &&
    (pipeline.sha === head ||
      (pipeline.ref?.endsWith('/merge') && (await parentsOf(pipeline)).parent_ids.includes(head)));
  return { checks: isOurs ? await checksIn(api, pipeline) : [], isPromised: pipeline !== null && !isOurs };
}
