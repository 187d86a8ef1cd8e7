import { createHash } from 'node:crypto';

const HEADERS = { 'content-type': 'application/vnd.git-lfs+json' };

/** Git LFS's batch API, for uploads. What it has taken is in `hub.largeFiles`, by id. */
export function answerLfs(hub, method, url, input) {
  const [, last] = url.pathname.split('/info/lfs/');
  if (method === 'PUT') {
    if (createHash('sha256').update(input).digest('hex') !== last) return { status: 422 };
    hub.largeFiles.set(last, input.toString());
    return { status: 200 };
  }
  if (last !== 'objects/batch') return { status: 404, headers: HEADERS, body: { message: 'Not Found' } };
  const upload = (oid) => ({ upload: { href: new URL(`../${oid}`, url).href } });
  const objects = JSON.parse(input).objects.map(({ oid, size }) => ({
    oid,
    size,
    ...(!hub.largeFiles.has(oid) && { actions: upload(oid) }),
  }));
  return { status: 200, headers: HEADERS, body: { transfer: 'basic', objects } };
}
