import { LRUCache } from 'lru-cache';
import { loginsOf } from '../../adapters/git/logins.js';
import { seatEnv } from '../../config/seat-env.js';
import { secretsIn } from '../../config/secret-variables.js';
import type { RunRequest } from '../../domain/run/request.js';
import { copiedSecrets } from '../../project/copies.js';
import type { RunFolder } from '../../runs/folder.js';
import { userDirOf } from '../../runs/project.js';
import type { Environment } from '../../system/environment.js';
import type { Home } from '../../system/home.js';

interface Known {
  secrets: Set<string>;
  /** What has been read of the `copy` files. */
  read: Set<string>;
  /** When to look at them for changes again. */
  dueAt: number;
}

const LONG_LOOK_MS = 100;
const REST_OVER_LOOK = 20;

/** Every activity asks, so files are read only when they change, and git's settings once in a while. */
const knownByRun = new LRUCache<string, Known>({ max: 64, ttl: 3_600_000, ttlAutopurge: true, updateAgeOnGet: true });
const loginsByRun = new LRUCache<string, string[]>({ max: 64, ttl: 60_000, ttlAutopurge: true });

/** Where a look is long, as in a folder of many files, it is followed by a rest. */
function changedCopies(known: Known, request: RunRequest, folder: RunFolder): string[] {
  const [{ read }, { copy }, began] = [known, request.settings, performance.now()];
  if (began < known.dueAt) return [];
  const secrets = [
    ...copiedSecrets(userDirOf(request), copy, { read }),
    // The user's files may have changed since the agents' checkout got its copies.
    ...copiedSecrets(folder.work, copy, { read, isCheckout: true }),
  ];
  const tookMs = performance.now() - began;
  if (tookMs > LONG_LOOK_MS && secrets.length === 0) known.dueAt = began + REST_OVER_LOOK * tookMs;
  return secrets;
}

/** Every secret that a run knows. One that has gone from its file since is still a secret. */
export function secretsOfRun(home: Home, request: RunRequest, folder: RunFolder, env: Environment): string[] {
  const known = knownByRun.get(folder.dir) ?? { secrets: new Set([home.key]), read: new Set(), dueAt: 0 };
  knownByRun.set(folder.dir, known);
  if (!loginsByRun.has(folder.dir)) loginsByRun.set(folder.dir, loginsOf(userDirOf(request), env));
  const found = [
    secretsIn(env),
    ...request.settings.agents.map((seat) => secretsIn(seatEnv(seat, env).values)),
    loginsByRun.get(folder.dir) ?? [],
    changedCopies(known, request, folder),
  ];
  for (const secret of found.flat()) known.secrets.add(secret);
  return [...known.secrets];
}
