import { LRUCache } from 'lru-cache';
import { loginsOf } from '../../adapters/git/logins.js';
import { agentEnv } from '../../config/agent-env.js';
import { secretsIn } from '../../config/secret-variables.js';
import type { RunRequest } from '../../domain/run/request.js';
import { copiedSecrets } from '../../project/copies.js';
import type { OpenRun, RunFolder } from '../../runs/folder.js';
import { userDirOf } from '../../runs/project.js';
import type { Environment } from '../../system/environment.js';
import { readRecord, writeAtomically } from '../../system/files.js';
import type { Home } from '../../system/home.js';
import { secretsOfLogin } from './login.js';

interface Known {
  secrets: Set<string>;
  /** What has been read of the `copy` files. */
  read: Set<string>;
  /** When to look at them for changes again. */
  dueAt: number;
  /** Their secrets that are not in the run's `open` file yet. */
  unsaved: string[];
}

/** The `open` file is hidden from jobs and deleted when the run ends, so secrets can outlast a worker there. */
type Saved = OpenRun & { copiedSecrets?: string[] };

const LONG_LOOK_MS = 100;
const REST_OVER_LOOK = 20;

/** Every activity asks, so files are read only when they change, and git's settings once in a while. */
const knownByRun = new LRUCache<string, Known>({ max: 64, ttl: 3_600_000, ttlAutopurge: true, updateAgeOnGet: true });
const loginsByRun = new LRUCache<string, string[]>({ max: 64, ttl: 60_000, ttlAutopurge: true });

/** Reads only the user's files, since agents can write to their copies. After a slow look, the next one is put off. */
function changedCopies(known: Known, request: RunRequest): string[] {
  const [{ read }, { copy }, began] = [known, request.settings, performance.now()];
  if (began < known.dueAt) return [];
  const secrets = copiedSecrets(userDirOf(request), copy, { read });
  const tookMs = performance.now() - began;
  if (tookMs > LONG_LOOK_MS && secrets.length === 0) known.dueAt = began + REST_OVER_LOOK * tookMs;
  return secrets;
}

/** Returns what could not be saved. A full disk must not stop a run from closing, so the next activity tries again. */
function save(folder: RunFolder, secrets: string[]): string[] {
  const open = secrets.length > 0 ? readRecord<Saved>(folder.open) : null;
  if (!open) return [];
  const all = [...new Set([...(open.copiedSecrets ?? []), ...secrets])];
  try {
    writeAtomically(folder.open, JSON.stringify({ ...open, copiedSecrets: all } satisfies Saved));
    return [];
  } catch {
    return secrets;
  }
}

function knownAtFirst(home: Pick<Home, 'key'>, folder: RunFolder): Known {
  const saved = readRecord<Saved>(folder.open)?.copiedSecrets ?? [];
  return { secrets: new Set([home.key, ...saved]), read: new Set(), dueAt: 0, unsaved: [] };
}

/** Every secret that a run knows. A value stays a secret after the user has removed it from its file. */
export function secretsOfRun(
  home: Pick<Home, 'key'>,
  request: RunRequest,
  folder: RunFolder,
  env: Environment,
): string[] {
  const known = knownByRun.get(folder.dir) ?? knownAtFirst(home, folder);
  knownByRun.set(folder.dir, known);
  if (!loginsByRun.has(folder.dir)) loginsByRun.set(folder.dir, loginsOf(userDirOf(request), env));
  const copied = changedCopies(known, request);
  known.unsaved = save(folder, [...known.unsaved, ...copied]);
  const found = [
    secretsIn(env),
    ...request.settings.agents.map((agent) => secretsIn(agentEnv(agent, env).values)),
    loginsByRun.get(folder.dir) ?? [],
    copied,
    secretsOfLogin(request, env),
  ];
  for (const secret of found.flat()) known.secrets.add(secret);
  return [...known.secrets];
}
