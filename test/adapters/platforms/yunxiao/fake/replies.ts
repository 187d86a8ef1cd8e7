import assert from 'node:assert';

export const refuse = (status, errorMessage) => ({ status, body: { errorCode: String(status), errorMessage } });

export function paged(hub, all, { page = 1, perPage = 20 }) {
  assert(perPage <= 100, 'perPage is over 100');
  const size = Math.min(perPage, hub.pageSize);
  return {
    body: all.slice((page - 1) * size, page * size),
    headers: { 'x-total-pages': Math.ceil(all.length / size) },
  };
}
