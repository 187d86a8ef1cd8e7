// Secrets in a change.
import type { Settings } from '../run/settings.js';
import { globMatcher } from '../text/globs.js';
import { credentialsIn } from './credentials.js';

/** Where a secret is, and never what it is. */
export interface Leak {
  path: string;
  /** Null when the secret is in the file's name. */
  line: number | null;
  /** The scanner's word for it. Null for one of the owner's own secrets. */
  kind: string | null;
}

const LOCAL_LOGIN = /@(localhost|127\.0\.0\.1|\[::1\]|[\w-]+)(:[^/]*)?([/?"'`]|$)/;
/** As in `ghp_xxxx…` and `T00000000`. */
const FILLER = /([A-Za-z\d*.])\1{3,}/g;
/** A template's slot, such as `{password}`, or a name for what belongs there, such as `DB_PASSWORD`. */
const SLOT = /^(#?\{[\w.]+\}|\[[\w-]+\]|%\(\w+\)s|((my|db|user)[_-]?)?(password|token))$/i;

/** Apart from filler it has only short words, as `xoxb-test-token` has. A real token has a long or mixed part. */
function isDummyToken(token: string): boolean {
  const pieces = token.replace(FILLER, ' ').split(/[^A-Za-z\d]+/);
  return pieces.every((piece) => /^([a-z]{0,12}|[A-Z]{1,12})$/.test(piece));
}

/** What is secret in the text that a scanner has matched. Nothing, for `postgres://test:test@db` and its like. */
export function secretPartsOfMatch(match: string): string[] {
  if (/\$\{|your[_-]|EXAMPLE$/i.test(match)) return [];
  const found = credentialsIn(match);
  // A password may be only words, so here a dummy must have filler too.
  const parts = found.filter((part) => !SLOT.test(part) && !(part.match(FILLER) && isDummyToken(part)));
  if (/:\/\/.*@/.test(match)) return LOCAL_LOGIN.test(match) ? [] : parts;
  if (found.length > 0) return parts;
  return isDummyToken(match) ? [] : match.split(/\s*\n\s*/).filter(Boolean);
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
