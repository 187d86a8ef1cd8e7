import { createHash } from 'node:crypto';
import type { Row } from '../../domain/experiment/research.js';
import { figure } from '../../domain/text.js';

export const INCOMPARABLE = 'not comparable';

export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 8);
}

/** Written with the row in every log, so that a repeated step finds it there. */
export function rowId(key: string, row: Row): string {
  return `${digest(key)}#${row.iteration}${row.status === 'baseline' ? 'b' : ''}`;
}

export function shown(value: number | null): string {
  return value === null ? '' : figure(value);
}

export function signed(value: number | null): string {
  return `${value !== null && value > 0 ? '+' : ''}${shown(value)}`;
}
