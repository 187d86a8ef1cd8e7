import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadContext } from '../../../src/activities/run/context.js';
import { lookAtApp } from '../../../src/activities/ui/look.js';
import { loadSettings } from '../../../src/config/load.js';
import { readFlows } from '../../../src/domain/ui/read-flows.js';
import { borrow } from '../../../src/runs/checkouts.js';
import { recordOpenRun, runFolder } from '../../../src/runs/folder.js';
import { openHome } from '../../../src/system/home.js';
import { write } from '../../project/folder.js';
import { CAN_CONFINE } from '../../support/sandbox.js';

const fresh = () => mkdtempSync(join(process.env.AUTORESEARCH_TEST_ROOT, 'look-'));

/** An open run in a strict sandbox, whose gates' checkout holds `files`. `own` are in the user's checkout. */
export async function runWith(files, ui = {}, { variables = {}, own = {}, config = {} } = {}) {
  const dir = fresh();
  const env = { PATH: process.env.PATH, HOME: fresh(), AUTORESEARCH_HOME: fresh(), ...variables };
  const seats = { agents: ['a'], customAgents: { a: { command: ['true'] } } };
  const sandbox = CAN_CONFINE ? 'strict' : 'off';
  write(dir, { ...own, '.autoresearch/config.yaml': JSON.stringify({ ...seats, sandbox, ui, ...config }) });
  execFileSync('git', ['init', '-q'], { cwd: dir, env });
  const home = openHome(env);
  const folder = runFolder(home, 'run');
  for (const made of [folder.gates, folder.attachments]) mkdirSync(made, { recursive: true });
  write(folder.gates, files);
  const request = { project: { dir }, settings: loadSettings({ projectDir: dir, flags: {}, env }) };
  writeFileSync(folder.request, JSON.stringify(request));
  writeFileSync(folder.workspace, '{}');
  recordOpenRun(home, 'run', 'id', env);
  const context = loadContext(home, 'run', new AbortController().signal);
  await borrow(folder, context.repository);
  const look = async (flows = {}) => {
    const found = await lookAtApp(context, { step: 'look', flows: readFlows(flows) });
    return { ...found, of: Object.fromEntries((found.checks ?? []).map((check) => [check.name, check])) };
  };
  return { context, folder, look };
}

/** A program that answers each request with the function body `answer`. */
export const serverOf = (answer) => `require('node:http').createServer((request, response) => {
  const { url } = request;
  const send = (body, status = 200, headers = {}) =>
    response.writeHead(status, { 'content-type': 'text/html; charset=utf-8', ...headers }).end(body);
  ${answer}
}).listen(process.env.PORT, '127.0.0.1');`;
