// Secrets in a change.
import type { Settings } from '../run/settings.js';
import { globMatcher } from '../text/globs.js';
import { credentialsIn } from './credentials.js';

/** Where a secret is, and never what it is. */
export interface Leak {
  path: string;
  /** Null where it is in the file's name. */
  line: number | null;
  /** The scanner's word for it. Null for one of the owner's own secrets. */
  kind: string | null;
}

const LOCAL_LOGIN = /@(localhost|127\.0\.0\.1|\[::1\]|[\w-]+)(:[^/]*)?([/?"'`]|$)/;

/** What is secret in the text that a scanner has matched. Nothing, for `postgres://test:test@db` and its like. */
export function secretPartsOfMatch(match: string): string[] {
  if (/\$\{|your[_-]|EXAMPLE$/i.test(match)) return [];
  const parts = credentialsIn(match);
  if (/:\/\/.*@/.test(match)) return LOCAL_LOGIN.test(match) ? [] : parts;
  return parts.length > 0 ? parts : match.split(/\s*\n\s*/).filter(Boolean);
}

/** Globs are often given to let tests change, so one of the owner's own secrets passes only in a file named outright. */
export function isAllowedLeak({ allow }: Pick<Settings, 'allow'>): (leak: Pick<Leak, 'path' | 'kind'>) => boolean {
  const isAllowed = globMatcher(allow);
  return ({ path, kind }) => (kind === null ? allow.includes(path) : isAllowed(path));
}

export function describeLeak({ path, line, kind }: Leak): string {
  const what = kind === null ? "one of the owner's secrets" : `what looks like a credential (${kind})`;
  return line === null ? `the name of ${path} holds ${what}` : `${path}:${line} holds ${what}`;
}

export const HOW_TO_ALLOW = 'If that is a false alarm, go on with -c and --allow <file>.';
