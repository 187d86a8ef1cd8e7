import type { Source } from '../../../domain/run/request.js';
import type { Environment } from '../../../system/environment.js';
import type { Git } from '../../git/git.js';
import type { Remote } from '../../git/remote-address.js';
import type { Forge } from './forge.js';
import type { Tracker } from './tracker.js';

export interface Surroundings {
  /** The user's checkout. */
  git: Git;
  env: Environment;
  /** Ends any request that is under way. */
  cancelled?: AbortSignal;
}

/** The flags that say where issues are. */
export interface SourceFlags {
  issueSource?: string;
  /** Relative to the project. */
  issuesDir?: string;
}

/** `Own` names the flags that a platform has declared. */
export interface SourceQuery<Own extends string = never> extends Surroundings {
  /** As the user wrote it. */
  issue: string | null;
  flags: SourceFlags & Partial<Record<Own, string>>;
}

export interface DetectedSource {
  source: Source;
  /** The issue's canonical id. */
  id: string | null;
  /** To add to the run's environment, where a token is redacted and kept from agents. */
  env: Environment;
}

export interface OpenSource {
  tracker: Tracker;
  forge: Forge | null;
}

/** A hosted service, as its declaration loads it. */
export interface Platform {
  /** Finds the repository and the credentials, without calling the service. */
  locate(query: SourceQuery, remotes: Remote[]): Promise<DetectedSource>;
  open(source: Source, surroundings: Surroundings): OpenSource;
}
