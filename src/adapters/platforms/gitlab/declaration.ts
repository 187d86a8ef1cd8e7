import type { Declaration } from '../common/declaration.js';
import type { Platform } from '../common/platform.js';
import { isClaimedBy } from '../common/server.js';
import { GITLAB } from './server.js';

export const gitlab = {
  name: GITLAB.name,
  flags: {},
  secretVariables: [GITLAB.tokenVariable],
  claims: (remotes, env) => isClaimedBy(GITLAB, remotes, env),
  load: async (): Promise<Platform> => (await import('./index.js')).platform,
} satisfies Declaration;
