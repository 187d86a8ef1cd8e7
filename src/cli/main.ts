import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { messageOf, TryLater, UserError } from '../domain/text/problems.js';
import { packagePath } from '../system/package-path.js';
import * as batch from './batch.js';
import * as check from './check.js';
import * as clean from './clean.js';
import * as control from './control.js';
import * as demo from './demo.js';
import * as doctor from './doctor.js';
import * as followUp from './follow-up.js';
import * as init from './init.js';
import * as logs from './logs.js';
import * as optimize from './optimize.js';
import * as prd from './prd.js';
import { printable } from './render/printable.js';
import * as report from './report.js';
import * as service from './service.js';
import { withDefaultCommand } from './shorthand.js';
import * as start from './start.js';
import * as status from './status.js';
import * as ui from './ui.js';
import * as watch from './watch.js';
import * as worker from './worker.js';

const BAD_INPUT = 2;

const program = new Command('autoresearch')
  .description('Takes an issue to a judged change: agents write and cross-review it, and real gates decide.')
  .version(JSON.parse(readFileSync(packagePath('package.json'), 'utf8')).version)
  .addHelpText('after', '\nExample:\n  autoresearch start 10')
  .showHelpAfterError('Add --help to see the usage.')
  .exitOverride();
for (const command of [
  start,
  batch,
  watch,
  followUp,
  optimize,
  prd,
  status,
  logs,
  report,
  ui,
  demo,
  init,
  doctor,
  check,
  control,
  clean,
  service,
  worker,
])
  command.register(program);

// A reader such as `head` may leave early; the run is not affected.
process.stdout.on('error', () => process.exit());

/** A cause may quote an issue, an agent or a server. */
const printError = (cause: string, fix: string) => console.error(printable(`error: ${cause.trim()}\n  ${fix}`));

function fail(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_INPUT;
  if (error instanceof UserError) {
    for (const { cause, fix } of error.problems) printError(cause, fix);
    return BAD_INPUT;
  }
  if (error instanceof TryLater) printError(error.message, 'Nothing was started. Try again in a while.');
  else if (process.env.AUTORESEARCH_DEBUG) console.error(error);
  else printError(messageOf(error), 'AUTORESEARCH_DEBUG=1 shows more.');
  return 1;
}

program.parseAsync(withDefaultCommand(process.argv.slice(2), program), { from: 'user' }).catch((error) => {
  process.exitCode = fail(error);
});
