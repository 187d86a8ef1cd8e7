import { closeSync, cpSync, existsSync, mkdirSync, openSync, readSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../domain/text/problems.js';
import { readIfPresent, writeAtomically } from '../system/files.js';
import type { Home } from '../system/home.js';
import type { Binary, Progress } from './binary.js';
import { isOlder } from './version.js';

const HEADER = 'SQLite format 3\0';

/** The database has a folder to itself, so that it and its write-ahead log are always moved together. */
function pathsOf(home: Home) {
  const dir = join(home.dir, 'database');
  return {
    dir,
    file: join(dir, 'temporal.db'),
    version: join(dir, 'server-version'),
    creatingFlag: join(dir, 'creating'),
  };
}

export function databaseFile(home: Home): string {
  return pathsOf(home).file;
}

export function damagedDatabase(home: Home, evidence: string): UserError {
  const { dir, file } = pathsOf(home);
  return new UserError({
    cause: `The database ${file} is damaged (${evidence}). It has not been deleted.`,
    fix: `Restore ${dir} from a backup, or move that folder away to start with no run history. Branches and result files are not affected.`,
  });
}

function checkHeader(home: Home): void {
  const start = Buffer.alloc(HEADER.length);
  const descriptor = openSync(databaseFile(home), 'r');
  const length = readSync(descriptor, start);
  closeSync(descriptor);
  if (length === 0) throw damagedDatabase(home, 'the file is empty');
  if (start.toString('latin1') !== HEADER) throw damagedDatabase(home, 'it is not a SQLite file');
}

function backUp(dir: string, backup: string): void {
  const partial = `${backup}.partial`;
  try {
    cpSync(dir, partial, { recursive: true });
    renameSync(partial, backup);
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
}

/** Makes the database safe for this binary to open. No server may be running on it. */
export function prepareDatabase(home: Home, binary: Binary, onProgress: Progress): void {
  const { dir, file, version, creatingFlag } = pathsOf(home);
  // A server killed while it laid out the tables leaves a file that no server opens. No run was ever in it.
  if (existsSync(creatingFlag) && existsSync(file)) renameSync(dir, `${dir}-${Date.now()}.unfinished`);
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  if (existsSync(file)) checkHeader(home);
  else writeAtomically(creatingFlag, '');

  const previous = readIfPresent(version)?.trim();
  if (previous === binary.version) return;
  if (previous && existsSync(file)) {
    if (isOlder(binary.version, previous)) {
      throw new UserError({
        cause: `${file} was last opened by Temporal server ${previous}, and ${binary.path} holds the older ${binary.version}.`,
        fix: `Set AUTORESEARCH_TEMPORAL_BIN to a Temporal CLI with server ${previous} or later, or put a backup in place of ${dir}.`,
      });
    }
    const backup = `${dir}-${previous}-${Date.now()}.backup`;
    backUp(dir, backup);
    onProgress(`Temporal server ${previous} → ${binary.version}: the database is backed up in ${backup}`);
  }
  writeAtomically(version, binary.version);
}

/** Called before the first run can be started. */
export function markDatabaseInUse(home: Home): void {
  rmSync(pathsOf(home).creatingFlag, { force: true });
}
