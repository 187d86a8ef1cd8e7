import { resolve } from 'node:path';
import { UserError } from '../domain/problems.js';
import type { Source } from '../domain/request.js';
import { localTracker } from './local/tracker.js';
import type { Tracker } from './tracker.js';

export function detectSource(projectDir: string, flags: { issueSource?: string; issuesDir?: string }): Source {
  if (flags.issueSource !== undefined && flags.issueSource !== 'local') {
    throw new UserError({ cause: `Unknown issue source "${flags.issueSource}".`, fix: 'Use --issue-source=local.' });
  }
  return { kind: 'local', options: { dir: resolve(projectDir, flags.issuesDir ?? '.autoresearch/issues') } };
}

export function trackerOf(source: Source): Tracker {
  return localTracker(source.options.dir ?? '');
}
