import type { Weakening } from '../gate.js';

/** A file that differs from the base. A rename is a deletion and an addition. */
export interface FileChange {
  path: string;
  before: string | null;
  after: string | null;
}

export type Side = 'before' | 'after';

export interface ExamReport {
  weakenings: Weakening[];
  /** For the reviewer to weigh; they fail no gate. */
  remarks: string[];
}

export const fileName = (path: string) => path.slice(path.lastIndexOf('/') + 1);
export const folderOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf('/')));
