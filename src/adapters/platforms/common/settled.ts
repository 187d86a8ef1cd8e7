import { setTimeout as sleep } from 'node:timers/promises';

const PAUSES_MS = [300, 700, 1500];

/** For what a forge works out in the background, usually within a second or two. Gives the last value in any case. */
export async function settled<T>(first: T, isSettled: (value: T) => boolean, again: () => Promise<T>): Promise<T> {
  let value = first;
  for (const pause of PAUSES_MS) {
    if (isSettled(value)) break;
    await sleep(pause);
    value = await again();
  }
  return value;
}
