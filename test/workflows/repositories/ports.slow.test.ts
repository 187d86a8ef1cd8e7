import { expect, test } from 'vitest';
import { freePort } from '../../../src/system/ports.js';
import { PROJECT } from '../../support/scenario.js';
import { backlog, independent, statusesOf } from '../batch/backlog.js';

test('tests on a fixed port cost a batch no fix, and are then kept apart', async () => {
  const serve = `const { appendFileSync } = require('node:fs');
const server = require('node:net').createServer().listen(${await freePort()}, '127.0.0.1');
server.on('listening', () => setTimeout(() => server.close(), 700));
server.on('error', (error) => { appendFileSync(process.env.CLASHES, 'x'); throw error; });`;
  const config = { gates: { test: 'node test/serve.js' }, concurrency: 4 };
  const box = backlog(independent(8), { files: { ...PROJECT, 'test/serve.js': serve }, config });
  const result = await box.json(['batch'], { CLASHES: `${box.folder}/clashes` });
  expect(Object.values(statusesOf(result))).toEqual(Array(8).fill('completed'));
  expect(
    box
      .calls()
      .map(({ role }) => role)
      .sort(),
  ).toEqual([...Array(8).fill('implement'), ...Array(8).fill('review')]);
  // Only the first four can have met each other.
  expect(box.read('../clashes')).toMatch(/^x{1,3}$/);
  expect(box.read('.autoresearch/issues/issue-8-part.md')).toContain('They may share a port');
  expect(result.stderr).not.toContain('flaky');
});
