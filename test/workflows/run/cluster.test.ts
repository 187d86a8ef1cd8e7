import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startCluster } from '../../support/cluster.js';
import { sandbox } from '../../support/sandbox.js';
import { newUser } from '../../support/service.js';

test('an issue completes against a separately started server', async () => {
  const cluster = await startCluster();
  onTestFinished(() => cluster.teardown());
  const { env } = newUser({ TEMPORAL_ADDRESS: cluster.address, AUTORESEARCH_SECRET: 'shared-by-the-team' });
  const box = sandbox({ env });

  const result = await box.start();
  expect(result).toMatchObject({ status: 'completed', exitCode: 0 });
  const { status, searchAttributes } = await cluster.client.workflow.getHandle(result.run).describe();
  expect([status.name, searchAttributes.AutoresearchStatus]).toEqual(['COMPLETED', ['completed']]);
  expect(existsSync(join(env.AUTORESEARCH_HOME, 'database'))).toBe(false);
  expect(JSON.stringify(box.calls())).not.toContain('shared-by-the-team');
});
