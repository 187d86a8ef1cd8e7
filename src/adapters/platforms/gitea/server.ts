import type { Server } from '../common/server.js';

/** Forgejo has the same API. */
export const GITEA: Server = {
  name: 'gitea',
  title: 'Gitea',
  tokenVariable: 'GITEA_TOKEN',
  urlVariable: 'GITEA_URL',
  hosts: /^(gitea\.|forgejo\.|codeberg\.org$)/,
  depth: 2,
};

export const PAGE_SIZE = 50;
/** Gitea sets none. This is what a MySQL `text` column holds of three-byte characters. */
export const LONGEST_TEXT = 21_000;
