import type { Declaration } from '../common/declaration.js';
import type { Platform } from '../common/platform.js';
import { isGitHub } from './hosts.js';

export const github = {
  name: 'github',
  flags: {},
  secretVariables: ['GH_TOKEN', 'GITHUB_TOKEN', 'GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'],
  claims: (remotes, env) => Boolean(env.GH_REPO) || remotes.some((remote) => isGitHub(remote, env)),
  load: async (): Promise<Platform> => (await import('./index.js')).platform,
} satisfies Declaration;
