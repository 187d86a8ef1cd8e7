// The entry point of the background worker. Its output goes to the worker's log.

import { UserError } from '../domain/text/problems.js';
import { stopProcess } from '../service/detached.js';
import { recorded } from '../service/records.js';
import { environmentOf } from '../system/environment.js';
import { homeDir } from '../system/home.js';
import { runWorker } from '../worker.js';

// On a full disk the log cannot be written, and no other worker could be started.
process.stderr.on('error', () => {});

const env = environmentOf(process.env);
const wanted = () => recorded({ dir: homeDir(env) }, 'worker')?.pid === process.pid;

try {
  if (wanted()) await runWorker(env, { foreground: false });
} catch (error) {
  console.error(error instanceof UserError ? error.message : error);
}
// The home was deleted while this process loaded. Nobody else knows of its server, which the argument names.
if (!wanted()) await stopProcess(JSON.parse(process.argv[2] ?? 'null'));
process.exit(1);
