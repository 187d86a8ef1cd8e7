// The entry point of the background worker. Its output goes to the worker's log.
import { environmentOf, homeDir } from '../adapters/home.js';
import { UserError } from '../domain/problems.js';
import { runWorker } from '../worker.js';
import { stopProcess } from './detached.js';
import { recorded } from './records.js';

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
