import type { Platform } from '../common/platform.js';
import { declarationOf } from '../common/server.js';
import { GITLAB } from './server.js';

export const gitlab = declarationOf(GITLAB, async (): Promise<Platform> => (await import('./index.js')).platform);
