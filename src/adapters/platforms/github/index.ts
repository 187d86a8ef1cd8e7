import { GitRemote } from '../../git/remote.js';
import type { Platform } from '../common/platform.js';
import { Api } from './api.js';
import { githubForge } from './forge.js';
import { locate, placeSchema } from './locate.js';
import { githubTracker } from './tracker.js';

export const platform: Platform = {
  locate,
  open(source, { git, env }) {
    const place = placeSchema.parse(source.options);
    const token = env[place.variable] ?? '';
    const api = new Api(place, token);
    const remote = new GitRemote(git, place.remote, { origin: place.webUrl, user: 'x-access-token', password: token });
    return { tracker: githubTracker(api), forge: githubForge(api, remote) };
  },
};
