import { TestWorkflowEnvironment } from '@temporalio/testing';

/** A Temporal server that the product did not start. The caller tears it down. */
export function startCluster() {
  const executable = { type: 'existing-path', path: process.env.AUTORESEARCH_TEMPORAL_BIN };
  const extraArgs = ['--dynamic-config-value', 'frontend.enableServerVersionCheck=false', '--log-level', 'error'];
  return TestWorkflowEnvironment.createLocal({ server: { executable, extraArgs } });
}
