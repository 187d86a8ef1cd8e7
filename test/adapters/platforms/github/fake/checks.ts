import { notFound, paged } from './replies.js';

/** Handlers for CI, which is whatever `hub.ci` says about a commit when it is asked. */
export function checkRoutes(hub) {
  const served = new Map();
  const files = new Map();
  const fileAt = (sha, path) => {
    if (!files.has(sha + path)) files.set(sha + path, hub.repository.file(sha, path));
    return files.get(sha + path);
  };
  const reports = (sha) => ({
    runs: [],
    statuses: [],
    suites: [],
    ...hub.ci({
      sha,
      file: (path) => fileAt(sha, path),
      pull: hub.pulls.find((p) => hub.headOf(p) === sha),
    }),
  });
  const counted = (request, name, items, more = {}) =>
    paged(hub, request, items, (page) => ({ ...more, total_count: items.length, [name]: page }));
  return {
    'checks/list-for-ref': (request) => {
      const runs = reports(request.ref).runs.map((run) => {
        const { name, conclusion = null, summary = null, log } = run;
        const id = hub.nextId();
        served.set(id, run);
        const app = { slug: log ? 'github-actions' : 'other-ci' };
        return { id, name, app, conclusion, status: conclusion ? 'completed' : 'in_progress', output: { summary } };
      });
      return counted(request, 'check_runs', runs);
    },
    'checks/list-suites-for-ref': (request) => counted(request, 'check_suites', reports(request.ref).suites),
    'checks/list-annotations': (request) =>
      paged(hub, request, served.get(Number(request.check_run_id)).annotations ?? []),
    'repos/get-combined-status-for-ref': (request) => {
      const { statuses } = reports(request.ref);
      const worst = statuses.find(({ state }) => state !== 'success') ?? statuses[0];
      return counted(request, 'statuses', statuses, { state: worst?.state ?? 'pending' });
    },
    'actions/download-job-logs-for-workflow-run': ({ job_id }) => {
      hub.downloads.set(`/logs/${job_id}`, served.get(Number(job_id)).log);
      return { status: 302, headers: { location: `${hub.url}/logs/${job_id}` } };
    },
    'repos/get-branch-rules': (request) => paged(hub, request, hub.rules),
    'repos/get-branch': ({ branch }) => {
      if (!hub.repository.tip(branch)) return notFound();
      const protection = { required_status_checks: { contexts: hub.protectedBy } };
      return { body: { name: branch, protected: hub.protectedBy.length > 0 || hub.rules.length > 0, protection } };
    },
  };
}
