// The entry point of the background worker. Its output goes to the worker's log.
import { environmentOf } from '../adapters/home.js';
import { UserError } from '../domain/problems.js';
import { runWorker } from '../worker.js';

await runWorker(environmentOf(process.env), { foreground: false }).catch((error: unknown) => {
  console.error(error instanceof UserError ? error.message : error);
  process.exit(1);
});
