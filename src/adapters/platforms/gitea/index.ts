import { GitRemote } from '../../git/remote.js';
import { attachmentAt } from '../common/attachment.js';
import { forgeTracker } from '../common/forge-tracker.js';
import type { Platform } from '../common/platform.js';
import { pullForge } from '../common/pull-forge.js';
import { Rest } from '../common/rest.js';
import { locateOn, placeIn } from '../common/server.js';
import { giteaPulls } from './forge.js';
import { giteaIssues } from './issues.js';
import { GITEA, PAGE_SIZE } from './server.js';

export const platform: Platform = {
  locate: (query, remotes) => locateOn(GITEA, query, remotes),
  open(source, surroundings) {
    const { git, env } = surroundings;
    const place = placeIn(source.options);
    const token = env[GITEA.tokenVariable] ?? '';
    const authorization = `token ${token}`;
    const paths = { api: '/api/v1', repository: `/repos/${place.path}` };
    const api = new Rest(GITEA, place, { ...paths, authorization, page: ['limit', PAGE_SIZE] }, surroundings);
    const remote = new GitRemote(git, place.remote, { origin: place.webUrl, user: 'oauth2', password: token });
    // An upload is written as `/attachments/…` or `attachments/…`, and either is under the repository's page.
    const image = (address: string) =>
      attachmentAt(surroundings, address.replace(/^\/(?=attachments\/)/, ''), {
        page: `${place.webUrl}/${place.path}/`,
        authorization,
      });
    return { tracker: forgeTracker({ ...giteaIssues(api), image }, git), forge: pullForge(giteaPulls(api), remote) };
  },
};
