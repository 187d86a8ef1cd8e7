import { GitRemote } from '../../git/remote.js';
import { forgeTracker } from '../common/forge-tracker.js';
import type { Platform } from '../common/platform.js';
import { pullForge } from '../common/pull-forge.js';
import { Api } from './api.js';
import { githubPulls } from './forge.js';
import { githubIssues } from './issues.js';
import { locate, placeSchema } from './locate.js';

export const platform: Platform = {
  locate,
  open(source, surroundings) {
    const { git, env } = surroundings;
    const place = placeSchema.parse(source.options);
    const token = env[place.variable] ?? '';
    const api = new Api(place, token, surroundings);
    const remote = new GitRemote(git, place.remote, { origin: place.webUrl, user: 'x-access-token', password: token });
    return { tracker: forgeTracker(githubIssues(api), git), forge: pullForge(githubPulls(api), remote) };
  },
};
