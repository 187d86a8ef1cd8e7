import type { Autoresearch, Started } from '../client.js';
import { exitCodeOf } from '../domain/result.js';
import { printable } from './render/printable.js';
import { progressLines } from './render/progress.js';
import { printRun } from './render/run.js';

const INTERRUPTED = 130;
const OPENING = { started: 'Started', attached: 'Attached to', reported: 'Already completed:' };

/** Follows a run to its end, prints its result and sets the exit code. Ctrl-C leaves it going. */
export async function followStarted(
  client: Autoresearch,
  started: Started,
  options: { json?: boolean; detach?: boolean },
) {
  const say = (line: string) => (options.json ? console.error : console.log)(printable(line));
  let { record } = started;
  const { run, title } = record.view;
  const hints = `  Follow it: autoresearch logs -f ${run}\n  Stop it:   autoresearch abort ${run}`;
  process.once('SIGINT', () => {
    console.error(`\nThe run goes on in the background.\n${hints}`);
    process.exit(INTERRUPTED);
  });
  say(`${OPENING[started.how]} ${run}: ${title}`);
  const url = await client.url(record);
  if (url) say(`Web UI: ${url}`);
  if (record.open && options.detach) {
    say(hints);
    if (!options.json) return;
  } else if (record.open) {
    record = await client.follow(record, (moment) => progressLines(moment).forEach(say));
    say('');
  }
  printRun(record.view, options);
  process.exitCode = exitCodeOf(record.view.status);
}
