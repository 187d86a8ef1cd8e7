import * as z from 'zod';
import type { Source } from '../../../domain/run/request.js';
import { GitRemote } from '../../git/remote.js';
import type { Platform, Surroundings } from '../common/platform.js';
import { localTracker } from '../local/tracker.js';
import { Cards } from './cards.js';
import { Cli } from './cli.js';
import { icodeForge } from './forge.js';
import { locateCards, locateFiles } from './locate.js';
import { Reviews } from './reviews.js';
import { icafeTracker } from './tracker.js';

function forgeOf({ options }: Source, surroundings: Surroundings, space: string | null) {
  const { remote, repository } = z.object({ remote: z.string(), repository: z.string() }).parse(options);
  const reviews = new Reviews(new Cli('icode-cli', surroundings), repository);
  return icodeForge({ git: surroundings.git, remote: new GitRemote(surroundings.git, remote), reviews, space });
}

export const platform: Platform = {
  locate: locateCards,
  open(source, surroundings) {
    const { space, doneStatus } = z.object({ space: z.string(), doneStatus: z.string() }).parse(source.options);
    const cards = new Cards(new Cli('icafe-cli', surroundings), space, doneStatus);
    return { tracker: icafeTracker(cards), forge: forgeOf(source, surroundings, space) };
  },
};

/** iCode for issues in local files. */
export const icodeAlone: Platform = {
  locate: locateFiles,
  open(source, surroundings) {
    const { dir } = z.object({ dir: z.string() }).parse(source.options);
    return { tracker: localTracker(dir), forge: forgeOf(source, surroundings, null) };
  },
};
