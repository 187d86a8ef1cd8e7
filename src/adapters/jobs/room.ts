import { setTimeout as sleep } from 'node:timers/promises';
import { isDiskFull } from '../../system/disk.js';

const TRY_EVERY_MS = 500;

/** A job's writes. A full disk must not cost an answer that has been paid for, so it is waited out. */
export class Room {
  ranOut = false;

  /** False if the disk was full. */
  attempt(write: () => void): boolean {
    try {
      write();
      return true;
    } catch (error) {
      if (!isDiskFull(error)) throw error;
      this.ranOut = true;
      return false;
    }
  }

  async insist(write: () => void): Promise<void> {
    while (!this.attempt(write)) await sleep(TRY_EVERY_MS);
  }
}
