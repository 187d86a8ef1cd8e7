export const AT = '2026-01-01T00:00:00Z';

export const refuse = (status, message, more = {}) => ({ status, body: { message, ...more } });
export const notFound = () => refuse(404, 'Not Found');
export const invalid = (message) =>
  refuse(422, 'Validation Failed', { errors: [{ code: 'custom', message }], documentation_url: '' });
export const tooLong = (text) => text?.length > 65_536 && invalid('Body is too long (maximum is 65536 characters)');

/** One page of a list. A small `hub.pageSize` makes a short list run to several. */
export function paged(hub, { url, query }, items, wrap = (page) => page) {
  const size = Math.min(Number(query.per_page ?? 30), hub.pageSize);
  const page = Number(query.page ?? 1);
  const next = new URL(url);
  next.searchParams.set('page', page + 1);
  const headers = page * size < items.length ? { link: `<${next}>; rel="next"` } : {};
  return { headers, body: wrap(items.slice((page - 1) * size, page * size)) };
}
