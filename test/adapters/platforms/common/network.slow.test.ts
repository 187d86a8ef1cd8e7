import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer as createSecureServer } from 'node:tls';
import { describe, test } from 'vitest';
import { works } from '../../../support/tools.js';
import { checkout } from '../contracts/checkout.js';
import { hostedOn } from '../contracts/world.js';
import { githubWorld } from '../github/world.js';
import { gitlabWorld } from '../gitlab/world.js';
import { fakeYunxiao } from '../yunxiao/fake/index.js';

const HOST = 'forge.invalid';

async function listening(server, { onTestFinished }) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** Puts a hub behind TLS with a company's own certificate, under a name that only a proxy knows. */
async function behindProxy({ folder }, hub, context) {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(folder, name));
  const names = ['-subj', `/CN=${HOST}`, '-addext', `subjectAltName=DNS:${HOST},IP:127.0.0.1`];
  const kind = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1'];
  execFileSync('openssl', ['req', '-x509', '-nodes', ...kind, ...names, '-keyout', key, '-out', cert], {
    stdio: 'pipe',
  });
  const secure = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) });
  secure.on('secureConnection', (socket) => {
    const plain = connect(new URL(hub.url).port, '127.0.0.1');
    for (const end of [socket, plain]) end.on('error', () => {});
    socket.pipe(plain).pipe(socket);
  });
  const port = await listening(secure, context);
  const tunnels = [];
  const proxy = createServer().on('connect', (request, client) => {
    tunnels.push(request.url);
    const server = connect(port, '127.0.0.1');
    for (const end of [client, server]) end.on('error', () => {});
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(server).pipe(client);
  });
  const env = { HTTPS_PROXY: `http://127.0.0.1:${await listening(proxy, context)}`, NODE_EXTRA_CA_CERTS: cert };
  return { env, tunnels, direct: `https://127.0.0.1:${port}` };
}

describe.runIf(works('openssl version'))("a company's network", () => {
  test.concurrent("a whole run goes through the caller's proxy, although the worker was started without it", async (context) => {
    const { box, hub, start } = await hostedOn(githubWorld, context);
    const { env, tunnels } = await behindProxy(box, hub, context);
    await box.cli(['service', 'start']);
    box.git('remote', 'set-url', 'origin', `https://${HOST}/${hub.name}.git`);
    Object.assign(box.env, env, { GITHUB_API_URL: `https://${HOST}/api/v3` });
    context.expect(await start()).toMatchObject({ status: 'completed', agentCalls: 2 });
    context.expect(new Set(tunnels)).toEqual(new Set([`${HOST}:443`]));
  });

  test.concurrent.for([
    ['GitHub', async (box, context) => (await githubWorld(box, context)).hub, 'GITHUB_API_URL', '/api/v3'],
    ['GitLab', async (box, context) => (await gitlabWorld(box, context)).hub, 'GITLAB_URL', '/lab'],
    ['Yunxiao', fakeYunxiao, 'CODEUP_API_URL', ''],
  ])('%s heeds the proxy, its exceptions and the certificate', async ([name, makeHub, variable, path], context) => {
    const { expect } = context;
    const box = checkout();
    const hub = await makeHub(box, context);
    const { env, tunnels, direct } = await behindProxy(box, hub, context);
    const list = async (origin, more) => {
      if (name !== 'Yunxiao')
        box.git('remote', 'set-url', 'origin', `${origin}${hub.root ?? ''}/${hub.name ?? hub.path}.git`);
      const { tracker } = await box.open({ ...hub.env, ...env, [variable]: origin + path, ...more });
      return (await tracker.survey(null)).issues;
    };
    expect([await list(direct, { NO_PROXY: 'example.com, 127.0.0.1' }), tunnels]).toEqual([[], []]);
    expect([await list(`https://${HOST}`), tunnels[0]]).toEqual([[], `${HOST}:443`]);
    await expect(list(`https://${HOST}`, { NODE_EXTRA_CA_CERTS: '' })).rejects.toThrow(
      /certificate.*NODE_EXTRA_CA_CERTS/,
    );
    await expect(list(direct, { NODE_EXTRA_CA_CERTS: '/no/such.pem' })).rejects.toThrow('cannot be read');
    await expect(list(direct, { HTTPS_PROXY: 'http://' })).rejects.toThrow('HTTPS_PROXY is not an address');
  });
});
