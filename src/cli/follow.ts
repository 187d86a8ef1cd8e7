import type { Autoresearch, RunRecord, Started } from '../client.js';
import { describeBudget } from '../domain/run/budget.js';
import { exitCodeOf } from '../domain/run/result.js';
import { say } from './command.js';
import { progressLines } from './render/progress.js';
import { printRun } from './render/run.js';

const INTERRUPTED = 130;
const OPENING = { started: 'Started', attached: 'Attached to', reported: 'Already completed:' };

type Options = { json?: boolean; detach?: boolean };

/** Shows a run's progress until it ends, unless detached. Ctrl-C leaves it going. */
export async function showProgress(client: Autoresearch, started: Started, options: Options): Promise<RunRecord> {
  let { record } = started;
  const { run, title, budget } = record.view;
  const hints = `  Follow it: autoresearch logs -f ${run}\n  Stop it:   autoresearch abort ${run}`;
  const leave = () => {
    console.error(`\nThe run goes on in the background.\n${hints}`);
    process.exit(INTERRUPTED);
  };
  process.once('SIGINT', leave);
  say(options, `${OPENING[started.how]} ${run}: ${title}`);
  if (budget && started.how !== 'reported')
    say(options, `Budget${'watch' in record.view ? ' for each day' : ''}: ${describeBudget(budget)}`);
  if (started.how === 'attached' && 'watch' in record.view)
    say(options, 'It keeps the settings that it started with. To change them, abort it and start it again.');
  const url = await client.url(record);
  if (url) say(options, `Web UI: ${url}`);
  if (record.open && options.detach) {
    say(options, hints);
  } else if (record.open) {
    const terminal = options.json ? process.stderr : process.stdout;
    record = await (terminal.isTTY && process.env.TERM !== 'dumb'
      ? (await import('./live/index.js')).followLive(client, record, terminal)
      : client.follow(record, (moment) => {
          for (const line of progressLines(moment)) say(options, line);
        }));
    say(options, '');
  }
  process.off('SIGINT', leave);
  return record;
}

/** Follows a run to its end, prints its result and sets the exit code. */
export async function followStarted(client: Autoresearch, started: Started, options: Options) {
  const record = await showProgress(client, started, options);
  if (record.open && options.detach && !options.json) return record;
  await printRun(record.view, options);
  process.exitCode = exitCodeOf(record.view.status);
  return record;
}
