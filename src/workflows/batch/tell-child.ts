import { getExternalWorkflowHandle } from '@temporalio/workflow';
import type { Active } from '../../domain/batch/board.js';

/** A child that has just ended cannot be told, and need not be. A run that the batch has only joined is not told. */
export async function tellChild({ run, isChild }: Active, signal: string, ...args: unknown[]): Promise<void> {
  if (isChild)
    await getExternalWorkflowHandle(run)
      .signal(signal, ...args)
      .catch(() => {});
}
