import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { identify } from '../../../src/system/processes.js';
import { kill, serviceFor } from '../../support/own-service.js';
import { until } from '../../support/owner.js';
import { PASS, statusesOf, turnsOf } from './backlog.js';

/** It answers only once two servers have started, so two looks must be under way at once. */
const SERVER = `const { appendFileSync, readFileSync } = require('node:fs');
appendFileSync(process.env.SERVERS, process.pid + '\\n');
const hasCompany = () => readFileSync(process.env.SERVERS, 'utf8').trim().includes('\\n');
require('node:http')
  .createServer((_, response) => response.writeHead(hasCompany() ? 200 : 503).end(readFileSync('index.html')))
  .listen(process.env.PORT);`;

const implement = (id) => ({
  write: { 'index.html': `<!doctype html><button onclick="this.after('Done ${id}')">Do ${id}</button>` },
  json: { flows: { [`part ${id}`]: [{ click: `Do ${id}` }, { expect: `Done ${id}` }] } },
});

test('flows of a batch are played side by side in the sandbox, outlive the worker, and leave nothing running', async (context) => {
  const service = serviceFor(context);
  const ui = { start: 'node server.cjs', viewports: ['phone'] };
  const box = service.sandbox({
    issue: null,
    files: { 'server.cjs': SERVER, 'index.html': '<!doctype html>Nothing yet' },
    config: { gates: {}, ui },
    script: { '1/implement': implement(1), '2/implement': implement(2), review: PASS },
  });
  for (const id of [1, 2])
    box.write({ [`.autoresearch/issues/issue-${id}-part.md`]: `# Part ${id}\n\n- [ ] It works\n` });
  const SERVERS = join(box.folder, 'servers');
  const servers = () => (existsSync(SERVERS) ? readFileSync(SERVERS, 'utf8').trim().split('\n').map(Number) : []);

  await box.json(['batch', '--detach'], { SERVERS });
  await until(() => servers().length >= 2);
  await kill(service.living('worker'));
  const result = await box.json(['batch']);

  expect(statusesOf(result)).toEqual({ 1: 'completed', 2: 'completed' });
  expect(result.results.map(({ proof }) => proof)).toEqual(
    [1, 2].map((id) => [{ test: `flow part ${id}`, weak: false }]),
  );
  expect([1, 2].map((id) => turnsOf(box, id).length)).toEqual([2, 2]);
  expect(servers().map((pid) => identify(pid))).toEqual([null, null, null, null]);
  expect(await service.strays()).toEqual([]);
});
