import { notFound, paged, refuse } from './replies.js';

/** Handlers for CI, which is whatever `hub.ci` says about a commit when it is asked. */
export function checkRoutes(hub) {
  const served = new Map();
  const files = new Map();
  const started = new Set();
  const fileAt = (sha, path) => {
    if (!files.has(sha + path)) files.set(sha + path, hub.repository.file(sha, path));
    return files.get(sha + path);
  };
  const pushed = new Set();
  const isPushed = (sha) => pushed.has(sha) || (hub.repository.file(sha, '') !== null && pushed.add(sha));
  const reports = (sha) => {
    const pull = hub.pulls.find((each) => hub.headOf(each) === sha);
    // Workflows for a pull request do not start while it conflicts.
    const isHeldUp =
      pull?.state === 'open' && !started.has(sha) && !hub.repository.mergedTree(hub.repository.tip(pull.base), sha);
    if (!isHeldUp) started.add(sha);
    const reported = isHeldUp ? {} : hub.ci({ sha, file: (path) => fileAt(sha, path), pull });
    return { runs: [], statuses: [], suites: [], workflows: [], ...reported };
  };
  const onCommit = (handle) => (request) => {
    const sha = hub.repository.tip(request.ref) ?? request.ref;
    if (isPushed(sha)) return handle(request, reports(sha), sha);
    return { ...refuse(422, `No commit found for SHA: ${request.ref}`), isUndescribed: true };
  };
  const ids = new Map();
  const idOf = (key) => ids.get(key) ?? ids.set(key, hub.nextId()).get(key);
  const counted = (request, name, items, more = {}) =>
    paged(hub, request, items, (page) => ({ ...more, total_count: items.length, [name]: page }));
  hub.reportsOn = reports;
  return {
    'checks/list-for-ref': onCommit((request, { runs }, sha) => {
      const shown = runs.map((run, index) => {
        const { name, conclusion = null, summary = null, log, suite } = run;
        const id = idOf(`${sha} ${index}`);
        served.set(id, run);
        const from = { app: { slug: log || suite ? 'github-actions' : 'other-ci' }, check_suite: { id: suite ?? 0 } };
        const status = run.status ?? (conclusion ? 'completed' : 'in_progress');
        return { id, name, head_sha: sha, ...from, conclusion, status, output: { summary } };
      });
      return counted(request, 'check_runs', shown);
    }),
    'checks/list-suites-for-ref': onCommit((request, { suites }) => counted(request, 'check_suites', suites)),
    'actions/list-workflow-runs-for-repo': (request) =>
      counted(request, 'workflow_runs', reports(request.query.head_sha).workflows),
    'checks/list-annotations': (request) =>
      paged(hub, request, served.get(Number(request.check_run_id)).annotations ?? []),
    'repos/get-combined-status-for-ref': onCommit((request, { statuses }) => {
      const worst = statuses.find(({ state }) => state !== 'success') ?? statuses[0];
      return counted(request, 'statuses', statuses, { state: worst?.state ?? 'pending' });
    }),
    'actions/download-job-logs-for-workflow-run': ({ job_id }) => {
      hub.downloads.set(`/logs/${job_id}`, served.get(Number(job_id)).log);
      return { status: 302, headers: { location: `${hub.url}/logs/${job_id}` } };
    },
    'repos/get-branch-rules': (request) => paged(hub, request, hub.rules),
    'repos/get-branch': ({ branch }) => {
      if (!hub.repository.tip(branch)) return notFound();
      const protection = { required_status_checks: { contexts: hub.protectedBy } };
      const isProtected = hub.protectedBy.length + hub.rules.length + hub.classicApprovals > 0 || hub.needsSignatures;
      return { body: { name: branch, protected: isProtected, protection } };
    },
  };
}
