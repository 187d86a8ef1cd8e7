import { mkdirSync, readdirSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../domain/text/problems.js';
import { createOnce, readIfPresent } from './files.js';
import { identify, isAlive, type ProcessId } from './processes.js';

function ticketsIn(dir: string): number[] {
  return readdirSync(dir).map(Number).filter(Number.isInteger);
}

/** Gives the file of the ticket taken, or whoever is in the way, or null after losing a race. */
function tryTicket(dir: string): string | ProcessId | null {
  const last = Math.max(0, ...ticketsIn(dir));
  const text = readIfPresent(join(dir, String(last)));
  const holder: ProcessId | null = text ? JSON.parse(text) : null;
  if (holder && isAlive(holder)) return holder;

  const mine = join(dir, String(last + 1));
  if (!createOnce(mine, JSON.stringify(identify(process.pid)))) return null;
  const tickets = ticketsIn(dir);
  if (Math.max(...tickets) > last + 1) return null;
  for (const ticket of tickets) if (ticket <= last) rmSync(join(dir, String(ticket)), { force: true });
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
  let ticket = tryTicket(dir);
  while (typeof ticket !== 'string') {
    if (ticket && Date.now() > deadline) {
      throw new UserError({
        cause: `Process ${ticket.pid} has been holding ${dir} for too long.`,
        fix: 'If that command is suspended, resume or end it; then try again.',
      });
    }
    if (ticket) onWait(ticket);
    await sleep(25);
    ticket = tryTicket(dir);
  }
  try {
    return await work();
  } finally {
    if (readIfPresent(ticket) !== null) truncateSync(ticket);
  }
}
