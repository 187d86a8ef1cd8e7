import { GitRemote } from '../../git/remote.js';
import { forgeTracker } from '../common/forge-tracker.js';
import type { Platform } from '../common/platform.js';
import { pullForge } from '../common/pull-forge.js';
import { Rest } from '../common/rest.js';
import { locateOn, placeIn } from '../common/server.js';
import { gitlabRequests } from './forge.js';
import { gitlabIssues } from './issues.js';
import { GITLAB, PAGE_SIZE } from './server.js';

export const platform: Platform = {
  locate: (query, remotes) => locateOn(GITLAB, query, remotes),
  open(source, surroundings) {
    const { git, env } = surroundings;
    const place = placeIn(source.options);
    const token = env[GITLAB.tokenVariable] ?? '';
    const paths = { api: '/api/v4', repository: `/projects/${encodeURIComponent(place.path)}` };
    // Unlike PRIVATE-TOKEN, this header does not follow a redirect to a log's storage.
    const authorization = `Bearer ${token}`;
    const api = new Rest(GITLAB, place, { ...paths, authorization, page: ['per_page', PAGE_SIZE] }, surroundings);
    const remote = new GitRemote(git, place.remote, { origin: place.webUrl, user: 'oauth2', password: token });
    return { tracker: forgeTracker(gitlabIssues(api), git), forge: pullForge(gitlabRequests(api), remote) };
  },
};
