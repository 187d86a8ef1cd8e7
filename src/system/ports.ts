import { randomInt } from 'node:crypto';
import { createConnection, createServer } from 'node:net';
import { waitUntil } from './wait.js';

export const LOOPBACK = '127.0.0.1';

export function isFree(port: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const probe = createServer((socket) => socket.destroy());
    probe.once('error', (error: NodeJS.ErrnoException) =>
      error.code === 'EADDRINUSE' ? resolve(false) : reject(error),
    );
    probe.listen(port, LOOPBACK, () => probe.close(() => resolve(true)));
  });
}

/** New ports lie below those that the system hands out by itself, so they are still free after a restart. */
export async function freePort(preferred?: number, taken?: number): Promise<number> {
  // A killed server looks dead a moment before its last thread lets go of the sockets.
  if (preferred) await waitUntil(() => isFree(preferred), 1000);
  let port = preferred;
  while (!port || port === taken || !(await isFree(port))) port = randomInt(20_000, 32_000);
  return port;
}

export function isListening(port: number, host = LOOPBACK): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = createConnection(port, host, () => {
      socket.destroy();
      resolve(true);
    });
    socket.once('error', () => resolve(false));
  });
}
