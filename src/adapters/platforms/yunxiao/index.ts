import type { Change } from '../../../domain/delivery/change.js';
import { GitRemote } from '../../git/remote.js';
import type { Platform } from '../common/platform.js';
import { pullForge } from '../common/pull-forge.js';
import { Api } from './api.js';
import { repliesOn } from './change-requests.js';
import { codeupRequests } from './forge.js';
import { locate, placeSchema } from './locate.js';
import { yunxiaoTracker } from './tracker.js';

export const platform: Platform = {
  locate,
  open(source, surroundings) {
    const { git, env } = surroundings;
    const place = placeSchema.parse(source.options);
    const api = new Api(place, env.CODEUP_TOKEN || env.YUNXIAO_ACCESS_TOKEN || '', surroundings);
    const remote = new GitRemote(git, place.remote);
    const forge = pullForge(codeupRequests(api, remote), remote);
    const replies = ({ id }: Change) => repliesOn(api, id);
    return { tracker: yunxiaoTracker(api), forge: { ...forge, repliesOn: replies, commentsOn: replies } };
  },
};
