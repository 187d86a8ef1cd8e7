import type { Command } from 'commander';
import type { Autoresearch, Moment } from '../client.js';
import { describeStatus } from '../domain/run/result.js';
import { type CommonOptions, command, RUN_ARGUMENT, withClient } from './command.js';
import { printable } from './render/printable.js';
import { progressLines } from './render/progress.js';

const LOOK_EVERY_MS = 200;

async function printLogs(client: Autoresearch, run: string, follow: boolean): Promise<void> {
  const { outputOf } = await import('./render/job-output.js');
  const record = await client.status(run);
  let output: (() => Iterable<string>) | undefined;
  const drain = () => {
    for (const line of output?.() ?? []) console.log(printable(line).replace(/^/gm, '    '));
  };
  const show = (moment: Moment) => {
    drain();
    for (const line of progressLines(moment)) console.log(printable(line));
    if (moment.entry.type === 'job') output = outputOf(client.home, moment.view.key, moment.entry);
  };
  const timer = setInterval(drain, LOOK_EVERY_MS).unref();
  if (!follow) (await client.journal(record)).forEach(show);
  const { view } = follow ? await client.follow(record, show) : record;
  clearInterval(timer);
  drain();
  console.log(printable(describeStatus(view)));
}

export function register(program: Command): void {
  command(program, 'logs', "show a run's steps with the output of its agents and gates", 'logs 10 -f')
    .argument('<run>', RUN_ARGUMENT)
    .option('-f, --follow', 'keep printing until the run ends')
    .action((run: string, options: CommonOptions & { follow?: boolean }) =>
      withClient(options, async (client) => {
        if (!options.json) return printLogs(client, run, options.follow === true);
        const record = await (options.follow ? client.follow(run) : client.status(run));
        const entries = (await client.journal(record)).map(({ at, entry }) => ({ at, ...entry }));
        console.log(JSON.stringify({ run: record.view.run, entries }));
      }),
    );
}
