import type { Row } from '../../domain/experiment/research.js';
import { figure } from '../../domain/text/text.js';
import { digest } from '../../system/digest.js';

export const INCOMPARABLE = 'not comparable';

export function shortDigest(text: string): string {
  return digest(text, 8);
}

/** Written with the row in every log, so that a repeated step finds it there. */
export function rowId(key: string, row: Row): string {
  return `${shortDigest(key)}#${row.iteration}${row.status === 'baseline' ? 'b' : ''}`;
}

export function shown(value: number | null): string {
  return value === null ? '' : figure(value);
}

export function signed(value: number | null): string {
  return `${value !== null && value > 0 ? '+' : ''}${shown(value)}`;
}
