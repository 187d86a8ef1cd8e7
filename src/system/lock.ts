import { mkdirSync, readdirSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../domain/text/problems.js';
import { createOnce, readIfPresent } from './files.js';
import { identify, isAlive, type ProcessId } from './processes.js';

function turnsIn(dir: string): number[] {
  return readdirSync(dir).map(Number).filter(Number.isInteger);
}

/** Gives the file of the turn taken, or whoever is in the way, or null after losing a race. */
function tryTurn(dir: string): string | ProcessId | null {
  const last = Math.max(0, ...turnsIn(dir));
  const text = readIfPresent(join(dir, String(last)));
  const holder: ProcessId | null = text ? JSON.parse(text) : null;
  if (holder && isAlive(holder)) return holder;

  const mine = join(dir, String(last + 1));
  if (!createOnce(mine, JSON.stringify(identify(process.pid)))) return null;
  const turns = turnsIn(dir);
  if (Math.max(...turns) > last + 1) return null;
  for (const turn of turns) if (turn <= last) rmSync(join(dir, String(turn)), { force: true });
  return mine;
}

/**
 * Runs `work` while no other process does. Lock libraries judge a holder by the clock, so theirs expire under a slow
 * holder and outlast a killed one. Here the highest numbered file holds the lock until it is emptied or its writer dies.
 * `onWait` is called again and again while another holds it, and may throw to give up.
 */
export async function withLock<T>(
  dir: string,
  work: () => Promise<T>,
  patienceMs = 120_000,
  onWait = (_holder: ProcessId) => {},
): Promise<T> {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const deadline = Date.now() + patienceMs;
  let turn = tryTurn(dir);
  while (typeof turn !== 'string') {
    if (turn && Date.now() > deadline) {
      throw new UserError({
        cause: `Process ${turn.pid} has been holding ${dir} for too long.`,
        fix: 'If that command is suspended, resume or end it; then try again.',
      });
    }
    if (turn) onWait(turn);
    await sleep(25);
    turn = tryTurn(dir);
  }
  try {
    return await work();
  } finally {
    if (readIfPresent(turn) !== null) truncateSync(turn);
  }
}
