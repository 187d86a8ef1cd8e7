import { LRUCache } from 'lru-cache';
import type { Dispatcher, RequestInit, Response } from 'undici';
import { UserError } from '../domain/text/problems.js';
import { trustedCertificates } from './certificates.js';
import type { Environment } from './environment.js';

export type { RequestInit, Response };

const dispatchers = new LRUCache<string, Dispatcher>({ max: 20 });

function proxyIn(env: Environment, name: string): string {
  const typed = (env[name.toLowerCase()] || env[name] || '').trim();
  const address = !typed || typed.includes('://') ? typed : `http://${typed}`;
  if (!address || URL.canParse(address)) return address;
  throw new UserError({ cause: `${name} is not an address.`, fix: 'Use one such as http://proxy.example.com:3128.' });
}

/** `fetch`, with the proxy and the certificates that `env` names. The worker's own environment has neither. */
export async function fetchWith(env: Environment, url: string | URL, init: RequestInit = {}): Promise<Response> {
  const { EnvHttpProxyAgent, fetch } = await import('undici');
  const tls = { ca: trustedCertificates(env) ?? undefined };
  const proxies = {
    httpProxy: proxyIn(env, 'HTTP_PROXY'),
    httpsProxy: proxyIn(env, 'HTTPS_PROXY'),
    noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
  };
  const key = JSON.stringify([proxies, tls]);
  const dispatcher =
    dispatchers.get(key) ?? new EnvHttpProxyAgent({ ...proxies, connect: tls, requestTls: tls, proxyTls: tls });
  dispatchers.set(key, dispatcher);
  return fetch(url, { ...init, dispatcher });
}
