import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TestWorkflowEnvironment } from '@temporalio/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { outsideEndpoint } from '../../src/service/endpoint.js';
import { isServing, living } from '../../src/service/records.js';
import { identify } from '../../src/system/processes.js';
import { startCluster } from '../support/cluster.js';
import { eventually, newUser, openWorkflow } from '../support/service.js';

let cluster: TestWorkflowEnvironment;
beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster.teardown());

test('with an outside cluster only a worker is started, and a foreground worker takes its place', async () => {
  const user = newUser({ TEMPORAL_ADDRESS: cluster.address, AUTORESEARCH_TEMPORAL_BIN: '/nowhere' });
  const service = await user.connect();
  expect(service.searchable).toBe(true);
  expect(service.runUrl('any')).toBeNull();
  await openWorkflow(service.client, { searchAttributes: { AutoresearchProject: ['shop'] } });
  const background = user.status();
  expect(background).toMatchObject({ running: true, address: cluster.address, serverPid: null });
  expect(existsSync(join(user.home().dir, 'database'))).toBe(false);

  const foreground = user.cli(['worker']);
  await eventually(() => isServing(user.home(), identify(foreground.pid))).toBe(true);
  await user.connect();
  expect(user.processes().map(({ pid }) => pid)).toEqual([foreground.pid]);
  expect((await user.cli(['worker'])).stderr).toContain('already the foreground worker');

  foreground.kill('SIGINT');
  expect((await foreground).exitCode).toBe(0);
});

test('a cluster that will not take the search attributes is still used', async () => {
  const namespace = 'clashing';
  const { workflowService, operatorService } = cluster.connection;
  await workflowService.registerNamespace({ namespace, workflowExecutionRetentionPeriod: { seconds: 86_400 } });
  const asBoolean = { namespace, searchAttributes: { AutoresearchScore: 5 } };
  await eventually(() => operatorService.addSearchAttributes(asBoolean)).toBeDefined();

  const user = newUser({ TEMPORAL_ADDRESS: cluster.address, TEMPORAL_NAMESPACE: namespace });
  expect((await user.connect({}, { worker: false })).searchable).toBe(false);
  expect(user.processes()).toEqual([]);
});

test('a home changes cluster only when it has no open run', async () => {
  const user = newUser();
  const { client } = await user.connect();
  const workflow = await openWorkflow(client);
  const open = async () => (await client.workflow.count("ExecutionStatus = 'Running'")).count;
  await eventually(open).toBe(1);
  await expect(user.connect({ TEMPORAL_ADDRESS: cluster.address })).rejects.toThrow('busy serving its embedded server');

  await workflow.terminate();
  await eventually(open).toBe(0);
  await user.connect({ TEMPORAL_ADDRESS: cluster.address });
  expect(user.status()).toMatchObject({ running: true, address: cluster.address });
  expect(living(user.home(), 'server')).toBeNull();
});

test('a profile gives the address, namespace and API key, and a key turns TLS on', async () => {
  const { dir } = newUser();
  const file = join(dir, 'temporal.toml');
  writeFileSync(file, '[profile.team]\naddress = "127.0.0.1:7233"\nnamespace = "shop"\napi_key = "dummy"\n');
  expect(await outsideEndpoint({ TEMPORAL_CONFIG_FILE: file, TEMPORAL_PROFILE: 'team' })).toMatchObject({
    options: { address: '127.0.0.1:7233', apiKey: 'dummy', tls: expect.anything() },
    namespace: 'shop',
  });
  await expect(outsideEndpoint({ TEMPORAL_CONFIG_FILE: file, TEMPORAL_PROFILE: 'tema' })).rejects.toThrow("'tema'");
  await expect(outsideEndpoint({ HOME: dir, TEMPORAL_NAMESPACE: 'shop' })).rejects.toThrow('no address');
});

test('an unknown namespace is named, and nothing is started', async () => {
  const user = newUser({ TEMPORAL_ADDRESS: cluster.address, TEMPORAL_NAMESPACE: 'missing' });
  await expect(user.connect()).rejects.toThrow('Cannot use namespace missing');
  expect(user.processes()).toEqual([]);
});
