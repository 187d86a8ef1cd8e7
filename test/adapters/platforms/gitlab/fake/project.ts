import { paged } from '../../../../support/forge-server.js';

export function projectRoutes(hub) {
  const members = (request) => {
    const found = Object.entries(hub.levels).filter(([username]) => username.includes(request.query.query));
    return paged(
      hub,
      request,
      found.map(([username, access_level]) => ({ username, access_level })),
    );
  };
  const upload = (_, secret, name) => {
    const raw = hub.downloads.get(`/uploads/${secret}/${name}`);
    return raw ? { raw, headers: { 'content-type': 'application/octet-stream' } } : hub.refuse(404, '404 Not Found');
  };
  return {
    'GET /v4/user': ['', () => ({ body: { username: 'runner' } })],
    'GET /v4/personal_access_tokens/self': ['', () => ({ body: { scopes: hub.scopes } })],
    'GET ': ['', () => ({ body: hub.project })],
    'GET members/all': ['query page per_page', members],
    'GET push_rule': ['', () => ({ body: hub.pushRule })],
    'GET protected_branches/*': ['', () => ({ body: { merge_access_levels: [{ access_level: hub.mergeLevel }] } })],
    'GET uploads/*/*': ['', upload],
  };
}
