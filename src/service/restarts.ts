import { killsSoFar } from './detached.js';

/** The pause doubles, but for ten minutes stays short enough to be back within 30 s of the cause's end. */
export function restartPauseMs(failures: number): number {
  return failures > 40 ? 5 * 60_000 : Math.min(500 * 2 ** failures, 15_000);
}

/** Paces the tries to bring a process back, so that one that can never start does not spin. */
export class Restarts {
  private failures = 0;
  private failedAt = 0;
  private killsBefore = 0;

  /** Being killed on the way up says nothing about the next try, so that starts the count again. */
  areDue(): boolean {
    if (this.failures === 0) return true;
    if (killsSoFar() > this.killsBefore) this.failures = 1;
    return Date.now() - this.failedAt >= restartPauseMs(this.failures);
  }

  async attempt(start: () => Promise<unknown>): Promise<void> {
    this.killsBefore = killsSoFar();
    try {
      await start();
      this.failures = 0;
    } catch (error) {
      this.failures++;
      this.failedAt = Date.now();
      throw error;
    }
  }
}
