import type { Limit, Reading } from './research.js';

/** Why a version with these readings may not be kept, or null. */
export function brokenLimit(_limits: Limit[], _readings: Reading[]): string | null {
  return null;
}
