/** A supervisor reads the clock twice a second, so a longer gap than this is a sleep. */
const LONGEST_GAP_MS = 10_000;

/**
 * Milliseconds in which the machine was awake. On macOS `performance.now()` goes on during a sleep, in which no command
 * works, so a deadline would pass on waking.
 */
export function awakeClock(): () => number {
  let [last, awake] = [performance.now(), 0];
  return () => {
    const now = performance.now();
    awake += now - last > LONGEST_GAP_MS ? 0 : now - last;
    last = now;
    return awake;
  };
}
