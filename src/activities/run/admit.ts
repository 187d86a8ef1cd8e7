import { existsSync, mkdirSync } from 'node:fs';
import { Context } from '@temporalio/activity';
import type { RunRequest, Signed } from '../../domain/run/request.js';
import { UserError } from '../../domain/text/problems.js';
import { redactor } from '../../domain/text/secrets.js';
import { admitExecution, type Execution } from '../../runs/executions.js';
import { runFolder } from '../../runs/folder.js';
import { isSigned } from '../../runs/signing.js';
import { createOnce } from '../../system/files.js';
import type { Home } from '../../system/home.js';
import { guarded } from './runner.js';

/** The server has no login, so nothing runs until this has seen the home's signature on the request. */
export function admit(home: Home, input: Signed<RunRequest>, execution: Execution, isClosing: boolean): Promise<void> {
  return guarded(redactor([]), async () => {
    const { workflowExecution } = Context.current().info;
    if (!input?.request || !isSigned(home, input) || input.request.id !== workflowExecution?.workflowId) {
      throw new UserError({
        cause: "This start is not signed with the worker's key, so it is refused.",
        fix: 'Start runs with `autoresearch start`; on a cluster, give every machine the same AUTORESEARCH_SECRET.',
      });
    }
    const folder = runFolder(home, input.request.key);
    const used = new UserError({ cause: 'This start has been used already.', fix: 'Run `autoresearch start` again.' });
    // A run that was carried over while it closed may have deleted its environment already.
    if (!isClosing && !existsSync(folder.open)) throw used;
    mkdirSync(folder.attachments, { recursive: true, mode: 0o700 });
    if (!admitExecution(home, input.request.key, execution)) throw used;
    createOnce(folder.request, JSON.stringify(input.request));
  });
}
