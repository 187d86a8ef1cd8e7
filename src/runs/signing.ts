// A worker runs only a request that is signed with its home's key.
import { timingSafeEqual } from 'node:crypto';
import type { RunRequest, Signed } from '../domain/run/request.js';
import { type Home, signText } from '../system/home.js';

export function sign<R extends RunRequest>(home: Home, request: R): Signed<R> {
  return { request, signature: signText(home, JSON.stringify(request)) };
}

export function isSigned(home: Home, { request, signature }: Signed<RunRequest>): boolean {
  const [given, expected] = [Buffer.from(String(signature)), Buffer.from(sign(home, request).signature)];
  return given.length === expected.length && timingSafeEqual(given, expected);
}
