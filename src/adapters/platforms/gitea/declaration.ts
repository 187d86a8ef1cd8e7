import type { Platform } from '../common/platform.js';
import { declarationOf } from '../common/server.js';
import { GITEA } from './server.js';

export const gitea = declarationOf(GITEA, async (): Promise<Platform> => (await import('./index.js')).platform);
