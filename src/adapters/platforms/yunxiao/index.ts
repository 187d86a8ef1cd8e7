import { GitRemote } from '../../git/remote.js';
import type { Platform } from '../common/platform.js';
import { Api } from './api.js';
import { codeupForge } from './forge.js';
import { locate, placeSchema } from './locate.js';
import { yunxiaoTracker } from './tracker.js';

export const platform: Platform = {
  locate,
  open(source, { git, env }) {
    const place = placeSchema.parse(source.options);
    const api = new Api(place, env.CODEUP_TOKEN || env.YUNXIAO_ACCESS_TOKEN || '');
    return { tracker: yunxiaoTracker(api), forge: codeupForge(api, new GitRemote(git, place.remote)) };
  },
};
