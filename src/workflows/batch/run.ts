import type { BatchRequest, Board } from '../../domain/batch/board.js';
import type { BatchView } from '../../domain/batch/view.js';
import type { BatchEvent } from '../../domain/state/batch.js';
import type { Run } from '../run/run.js';

export type BatchRun = Run<BatchRequest, BatchView, Board, BatchEvent>;
