import { randomUUID } from 'node:crypto';
import { existsSync, linkSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../domain/text/problems.js';
import { identify } from './processes.js';

const TEMPORARY = /\.(\d+)\.[\da-f-]{36}\.tmp$/;

function viaTemporary(path: string, data: string | Uint8Array, mode: number, publish: (temporary: string) => void) {
  const temporary = `${path}.${process.pid}.${randomUUID()}.tmp`;
  try {
    writeFileSync(temporary, data, { mode, flush: true });
    publish(temporary);
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Removes what writers that were killed half-way have left in `dir`. */
export function removeTemporaries(dir: string): void {
  for (const name of existsSync(dir) ? readdirSync(dir) : []) {
    const writer = TEMPORARY.exec(name)?.[1];
    if (writer && !identify(Number(writer))) rmSync(join(dir, name), { force: true });
  }
}

/** A crash or a full disk leaves the old file or the new one, never half of either. */
export function writeAtomically(path: string, data: string | Uint8Array, mode = 0o600): void {
  viaTemporary(path, data, mode, (temporary) => renameSync(temporary, path));
}

/** Creates the file whole, unless it exists. Of several callers at once, exactly one gets true. */
export function createOnce(path: string, data: string, mode = 0o600): boolean {
  if (existsSync(path)) return false;
  try {
    viaTemporary(path, data, mode, (temporary) => linkSync(temporary, path));
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}

export function readIfPresent(path: string): string | null {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return null;
    throw error;
  }
}

/** For records that this product wrote itself, atomically. Outside data goes through a schema instead. */
export function readRecord<T>(path: string): T | null {
  const text = readIfPresent(path);
  return text === null ? null : JSON.parse(text);
}

/** Makes a record once. A repeated step gets what the first one made. */
export async function remembered<T extends object>(path: string, make: () => Promise<T>): Promise<T> {
  const known = readRecord<T>(path);
  if (known) return known;
  const made = await make();
  writeAtomically(path, JSON.stringify(made));
  return made;
}

/** Empty for a folder that is missing or cannot be read. */
export function namesIn(dir: string): string[] {
  try {
    return readdirSync(dir);
  } catch {
    return [];
  }
}
