// What an owner, and time, do to a project between runs.
import { renameSync } from 'node:fs';
import { describeRun } from '../../../src/runs/records.js';
import { ownerOf, until } from '../../support/owner.js';
import { ISSUE_FILE } from '../../support/sandbox.js';

export const BRANCH = 'autoresearch/issue-010';

/** As a server does once its retention has passed. `which` picks among the run's executions. */
export async function expire(box, run, which = () => true) {
  const { temporal, close } = await ownerOf(box);
  const { namespace } = temporal.options;
  const latest = await temporal.workflow.getHandle(run).describe();
  const executions = new Set([latest.runId]);
  for await (const { runId } of temporal.workflow.list({ query: `WorkflowId = '${run}'` })) executions.add(runId);
  for (const runId of [...executions].filter((each) => which(each, latest))) {
    const workflowExecution = { workflowId: run, runId };
    await temporal.workflowService.deleteWorkflowExecution({ namespace, workflowExecution }).catch(() => {});
    await until(async () => (await describeRun(temporal, run, runId)) === null);
  }
  await close();
}

export const move = (box, name) => {
  renameSync(box.dir, `${box.folder}/${name}`);
  return (...args) => box.cli([...args, '-p', `${box.folder}/${name}`]);
};

export const reopen = (box) => box.write({ [ISSUE_FILE]: box.read(ISSUE_FILE).replace(/\n+---\n[\s\S]*/, '\n') });
export const edit = (box, from, to) => box.write({ [ISSUE_FILE]: box.read(ISSUE_FILE).replace(from, to) });

/** Commits a file on a branch, and goes back. */
export function commitOn(box, branch, name) {
  const before = box.git('branch', '--show-current');
  box.git('switch', '-q', branch);
  box.commit({ [name]: 'mine\n' }, `chore: ${name}`);
  const commit = box.git('rev-parse', 'HEAD');
  box.git('switch', '-q', before);
  return commit;
}

export const refsWith = (box, commit) =>
  box.git('for-each-ref', '--format=%(refname)', `--contains=${commit}`).split('\n').filter(Boolean);
