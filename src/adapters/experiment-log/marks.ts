import { createHash } from 'node:crypto';
import type { Row } from '../../domain/experiment/research.js';

export const INCOMPARABLE = 'not comparable';

export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 8);
}

/** Written with the row in every log, so that a repeated step finds it there. */
export function rowId(key: string, row: Row): string {
  return `${digest(key)}#${row.iteration}${row.status === 'baseline' ? 'b' : ''}`;
}

/** For people: six significant digits, but every digit of a whole number. */
export function figure(value: number | null): string {
  if (value === null) return '';
  return String(Math.abs(value) >= 1e6 ? Math.round(value) : Number(value.toPrecision(6)));
}

export function signed(value: number | null): string {
  return `${value !== null && value > 0 ? '+' : ''}${figure(value)}`;
}
