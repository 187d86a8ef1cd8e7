import { paged } from '../../../../support/forge-server.js';

const WORST_FIRST = ['running', 'pending', 'failed', 'canceled', 'manual', 'success', 'skipped'];

/** CI is whatever `hub.ci` says about a commit when it is asked. */
export function pipelineRoutes(hub) {
  const [pipelines, logs, files, parents] = [new Map(), new Map(), new Map(), new Map()];
  const fileAt = (sha, path) => {
    if (!files.has(sha + path)) files.set(sha + path, hub.repository.file(sha, path));
    return files.get(sha + path);
  };
  const started = (sha, { jobs = [], bridges = [], outside = [], status }, ref = 'a-branch') => {
    const id = hub.nextId();
    pipelines.set(id, { jobs, bridges, outside });
    const counted = [...jobs, ...bridges, ...outside].map((job) => (job.allow_failure ? 'success' : job.status));
    return { id, sha, ref, status: status ?? WORST_FIRST.find((each) => counted.includes(each)) ?? 'failed' };
  };
  hub.pipelineOf = (sha, asked) => {
    const request = hub.mergeRequests.find((each) => hub.headOf(each) === sha);
    const found = hub.ci({ sha, file: (path) => fileAt(sha, path), request });
    if (!found) return null;
    if (!found.isOnMergedResult || !asked) return started(found.sha ?? sha, found);
    const merged = sha.split('').reverse().join('');
    parents.set(merged, [hub.repository.tip('main'), found.sha ?? sha]);
    return started(merged, found, `refs/merge-requests/${asked.iid}/merge`);
  };
  const shown = ({ log, child, ...job }) => {
    const id = hub.nextId();
    logs.set(id, log ?? '');
    return { id, ...job, ...(child && { downstream_pipeline: { ...started('', child), project_id: 7 } }) };
  };
  const part = (name) => (request, id) => paged(hub, request, pipelines.get(Number(id))[name].map(shown));
  const latest = ({ query }) => ({ body: [hub.pipelineOf(query.sha ?? hub.repository.tip(query.ref)) ?? []].flat() });
  return {
    'GET pipelines': ['sha ref per_page', latest],
    'GET pipelines/*/jobs': ['page per_page', part('jobs')],
    'GET pipelines/*/bridges': ['page per_page', part('bridges')],
    'GET repository/commits/*/statuses': [
      'pipeline_id page per_page',
      (request) => part('outside')(request, request.query.pipeline_id),
    ],
    'GET repository/commits/*': ['', (_, sha) => ({ body: { parent_ids: parents.get(sha) } })],
    'GET jobs/*/trace': ['', (_, id) => ({ raw: logs.get(Number(id)), headers: { 'content-type': 'text/plain' } })],
  };
}
