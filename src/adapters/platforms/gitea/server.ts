import type { Server } from '../common/server.js';

/** Forgejo has the same API. */
export const GITEA: Server = {
  name: 'gitea',
  title: 'Gitea',
  tokenVariable: 'GITEA_TOKEN',
  urlVariable: 'GITEA_URL',
  hosts: ['gitea.com', 'codeberg.org'],
  depth: 2,
};

export const PAGE_SIZE = 50;
/** Gitea sets no limit, but nobody would read more. */
export const LONGEST_TEXT = 65_536;
