export const AT = '2026-01-01T00:00:00Z';

export const refuse = (status, message, more = {}) => ({ status, body: { message, ...more } });
export const notFound = () => refuse(404, 'Not Found');
export const invalid = (message) =>
  refuse(422, 'Validation Failed', { errors: [{ code: 'custom', message }], documentation_url: '' });
export const tooLong = (text) => text?.length > 65_536 && invalid('Body is too long (maximum is 65536 characters)');

export { paged } from '../../../../support/forge-server.js';
