import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findBrowser } from '../../../src/adapters/browser/browser.js';
import { runJob } from '../../../src/adapters/jobs/index.js';
import { packagePath } from '../../../src/system/package-path.js';
import { folder, write } from '../../project/folder.js';

async function check(files, task) {
  const dir = folder(files);
  const env = { PATH: process.env.PATH, HOME: dir };
  const usual = {
    app: { static: '.' },
    pages: ['/'],
    flows: {},
    browser: findBrowser(env),
    port: null,
    waitMs: 60_000,
  };
  const paths = { screenshotPrefix: join(dir, 'shot'), outcomeFile: join(dir, 'outcome.json') };
  write(dir, { 'task.json': JSON.stringify({ ...usual, ...paths, ...task }) });
  const argv = [process.execPath, packagePath('dist/adapters/browser/main.js'), 'task.json'];
  const spec = { commands: [{ name: 'ui', argv, deadlineMs: 100_000 }], cwd: dir, env, secrets: [] };
  const { commands } = await runJob(join(dir, 'jobs/ui'), () => spec, new AbortController().signal);
  const log = readFileSync(join(dir, 'jobs/ui/ui.log'), 'utf8');
  return { ...JSON.parse(readFileSync(paths.outcomeFile, 'utf8')), code: commands[0].code, log };
}

const FORM = `<h1>Greet</h1><p hidden>Hello, world (1)</p><output></output>
<form onsubmit="document.querySelector('output').textContent = 'Hello, ' + who.value + ' (1)'; return false">
<label>Name <input id="who"></label><button>Greet</button></form>`;
const SERVER = `const pages = { '/': ${JSON.stringify(FORM)}, '/bare': '<script src="gone.js"></script>' };
require('node:http').createServer(({ url }, response) =>
  response.writeHead(pages[url] ? 200 : 404, { 'content-type': 'text/html' }).end(pages[url])
).listen(process.env.PORT, '127.0.0.1');`;

test('a started app is taken through its flows; a failed step and a missing script are red', async () => {
  const greet = [{ type: 'world', into: 'Name' }, { click: 'Greet' }, { expect: 'Hello, world (1)' }];
  const lost = [{ type: 'Bo', into: '#who' }, { press: 'Enter' }, { expect: 'Hello, Bo' }, { go: '/nowhere' }];
  const result = await check(
    { 'server.cjs': SERVER },
    {
      app: { start: 'node server.cjs' },
      pages: ['/bare'],
      flows: { greet: [{ go: '/' }, ...greet], lost: [{ go: '/' }, ...lost] },
    },
  );
  expect(result).toMatchObject({ state: 'failed', code: 1, why: 'page /bare: /gone.js did not load: HTTP 404' });
  expect(result.log).toContain('flow greet: ok');
  expect(result.log).toContain('flow lost: Step 5, {"go":"/nowhere"}: /nowhere answered with HTTP 404.');
  expect(result.screenshots.map(({ name }) => name)).toEqual(['page /bare', 'flow greet', 'flow lost']);
});

test('what no agent can mend is "not checked": a browser that does not start, a port in use', async () => {
  const squatter = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => squatter.close());
  await once(squatter, 'listening');
  const results = await Promise.all([
    check({}, { browser: '/usr/bin/false' }),
    check({}, { port: squatter.address().port }),
  ]);
  expect(results).toMatchObject([
    { state: 'not checked', why: expect.stringContaining('the browser did not start') },
    { state: 'not checked', why: expect.stringContaining('is in use') },
  ]);
});
