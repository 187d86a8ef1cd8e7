import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';
import { isFree, isListening, LOOPBACK } from '../../system/ports.js';

/** Below the ports of the service, and of the system's own choosing. Chromium refuses none of them. */
const FIRST = 11_000;
const AMOUNT = 4000;

export async function isInUse(port: number): Promise<boolean> {
  return (await isListening(port)) || isListening(port, '::1');
}

function hold(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const holder = createServer((socket) => socket.destroy());
    holder.once('error', () => resolve(false)).listen(port, LOOPBACK, () => resolve(true));
  });
}

/**
 * A port that no other look will choose, though the app may take a minute to listen on it. Its twin in the next range
 * is held until this process ends: a lock that works across sandboxes and homes, and that a kill releases.
 */
export async function claimPort(pick = () => FIRST + randomInt(AMOUNT)): Promise<number> {
  for (let tries = 0; tries < 100; tries++) {
    const port = pick();
    if ((await hold(port + AMOUNT)) && (await isFree(port)) && !(await isInUse(port))) return port;
  }
  throw new Error(`No port from ${FIRST} to ${FIRST + AMOUNT - 1} is free.`);
}
