import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import sirv from 'sirv';
import { duration } from '../../domain/text/text.js';
import { LOOPBACK } from '../../system/ports.js';
import type { App } from './protocol.js';
import type { Transcript } from './transcript.js';

export type Served = { kind: 'up'; origin: string } | { kind: 'down'; why: string };

/** What a dev server, or a proxy before it, says while it is starting. */
const NOT_YET = [502, 503, 504];

/** Null when nothing answers. */
export function statusAt(url: string, timeoutMs: number): Promise<number | null> {
  const signal = AbortSignal.timeout(Math.max(1, timeoutMs));
  return fetch(url, { redirect: 'manual', signal }).then(
    ({ status }) => status,
    () => null,
  );
}

/** What a server says to a host name that it does not allow, the surest sign first. */
const WRONG_HOST = [400, 421, 403, 404];
const welcomeOf = (status: number) => (WRONG_HOST.includes(status) ? WRONG_HOST.indexOf(status) : WRONG_HOST.length);

/** An app may allow only one name for this machine, as Django does with `ALLOWED_HOSTS = ['127.0.0.1']`. */
async function allowedOrigin(origin: string, status: number, waitMs: number): Promise<string> {
  if (!WRONG_HOST.includes(status)) return origin;
  const numeric = origin.replace('localhost', LOOPBACK);
  const other = await statusAt(numeric, waitMs);
  return other !== null && welcomeOf(other) > welcomeOf(status) ? numeric : origin;
}

async function start(command: string, port: number, waitMs: number, output: Transcript): Promise<Served> {
  // Dev servers differ in whether they listen on 127.0.0.1 or ::1, and this name reaches both.
  const origin = `http://localhost:${port}`;
  // Its output joins the gate's log, and the job ends it with all its children.
  const child = spawn('/bin/sh', ['-c', command], {
    env: { ...process.env, PORT: String(port), BROWSER: 'none' },
  });
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => output.add(text));
  const closed = once(child, 'close');
  const deadline = Date.now() + waitMs;
  // A command that exits with 0 may have left its server running.
  while (!child.exitCode && !child.signalCode) {
    const status = await statusAt(origin, deadline - Date.now());
    if (status !== null && !NOT_YET.includes(status)) {
      const allowed = await allowedOrigin(origin, status, waitMs);
      if (allowed !== origin) output.add(`\nThe app refuses localhost, so it is opened at ${LOOPBACK}.\n`);
      return { kind: 'up', origin: allowed };
    }
    if (Date.now() >= deadline) {
      const why = `\`${command}\` did not answer on port ${port} within ${duration(waitMs)}. It must listen on $PORT.`;
      return { kind: 'down', why };
    }
    await sleep(100);
  }
  // Its last words may still be on their way.
  await Promise.race([closed, sleep(1000)]);
  return { kind: 'down', why: `\`${command}\` ended with ${child.exitCode ?? child.signalCode} before it answered.` };
}

const notFound = (response: ServerResponse) => void response.writeHead(404).end('Not found');

export async function serve(app: App, port: number, waitMs: number, output: Transcript): Promise<Served> {
  if ('start' in app) return start(app.start, port, waitMs, output);
  const files = sirv(app.static, { dev: true });
  // In this mode the library would serve .env and the other copied secrets too.
  const server = createServer((request, response) =>
    /(?:\/|%2f)(?:\.|%2e)/i.test(request.url ?? '')
      ? notFound(response)
      : files(request, response, () => notFound(response)),
  );
  await once(server.listen(port, LOOPBACK), 'listening');
  return { kind: 'up', origin: `http://${LOOPBACK}:${port}` };
}
