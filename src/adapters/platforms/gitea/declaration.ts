import type { Declaration } from '../common/declaration.js';
import type { Platform } from '../common/platform.js';
import { isClaimedBy } from '../common/server.js';
import { GITEA } from './server.js';

export const gitea = {
  name: GITEA.name,
  flags: {},
  secretVariables: [GITEA.tokenVariable],
  claims: (remotes, env) => isClaimedBy(GITEA, remotes, env),
  load: async (): Promise<Platform> => (await import('./index.js')).platform,
} satisfies Declaration;
