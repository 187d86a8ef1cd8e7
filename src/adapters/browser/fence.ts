// Keeps the browser in the app. All that it sends goes to a proxy that hangs up, except to the hosts that bypass that.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { LOOPBACK } from '../../system/ports.js';

export const LOOPBACK_NAMES = ['localhost', LOOPBACK, '[::1]'];

export interface Fence {
  proxy: { server: string; bypass: string };
  /** The host of an address that lies outside. Null for any other, and for one that needs no network. */
  refusedHost(address: string): string | null;
}

interface Allowed {
  name: string;
  /** Empty for any. */
  port: string;
}

function allowedBy(host: string): Allowed[] {
  const [, name = '', port = ''] = /^(.*?)(?::(\d+))?$/.exec(host) ?? [];
  return (LOOPBACK_NAMES.includes(name) ? LOOPBACK_NAMES : [name]).map((alias) => ({ name: alias, port }));
}

function refusedHost(address: string, allowed: Allowed[]): string | null {
  if (!/^(?:http|ws)s?:/.test(address) || !URL.canParse(address)) return null;
  const { host, hostname, port: given, protocol } = new URL(address);
  const asked = given || (protocol.endsWith('s:') && protocol !== 'ws:' ? '443' : '80');
  const isNamed = (name: string) => (name.startsWith('*') ? hostname.endsWith(name.slice(1)) : hostname === name);
  return allowed.some(({ name, port }) => isNamed(name) && (!port || port === asked)) ? null : host;
}

/** `hosts` are written as in `ui.reach`. */
export async function raiseFence(hosts: string[]): Promise<Fence> {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(0, LOOPBACK), 'listening');
  const address = server.address();
  if (!address || typeof address === 'string') throw new Error('The proxy has no port.');
  const allowed = hosts.flatMap(allowedBy);
  // Chromium lets all of localhost bypass a proxy unless the first rule says otherwise. A later rule overrides that.
  const bypass = ['<-loopback>', ...allowed.map(({ name, port }) => (port ? `${name}:${port}` : name))].join(',');
  return {
    proxy: { server: `http://${LOOPBACK}:${address.port}`, bypass },
    refusedHost: (url) => refusedHost(url, allowed),
  };
}

/** QUIC and WebRTC would go round the proxy. */
export const FENCE_FLAGS = [
  '--disable-quic',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
];
