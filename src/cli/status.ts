import type { Command } from 'commander';
import type { ListedBatch, RunRecord } from '../client.js';
import { jsonOf } from '../domain/journal/view.js';
import { costCell } from '../domain/run/spend.js';
import { UserError } from '../domain/text/problems.js';
import { duration, figure, oneLine } from '../domain/text/text.js';
import { type CommonOptions, command, RUN_ARGUMENT, withClient } from './command.js';
import { printable } from './render/printable.js';
import { printRun } from './render/run.js';
import { describeWaiting } from './render/waiting.js';

function rowOf({ view, endedAt }: RunRecord): string[] {
  const when = endedAt ? `${duration(Date.now() - endedAt.getTime())} ago` : (view.phase ?? '');
  const score = view.kind === 'experiment' ? view.metric.best : 'score' in view ? view.score : null;
  const cost = costCell(view);
  const change = (view.kind === 'issue' && view.changeState) || '-';
  return [view.run, view.status, score === null ? '-' : figure(score), cost, when, change, oneLine(view.title, 50)];
}

async function printBatches(batches: ListedBatch[], { json }: CommonOptions): Promise<void> {
  if (json) return console.log(JSON.stringify({ batches }));
  if (batches.length === 0) return console.log('No batches yet. Start one with: autoresearch batch');
  const { table } = await import('./render/table.js');
  const rows = batches.map(({ key, status, progress, spend, startedAt, title }) => [
    ...[key, status, progress, costCell(spend)],
    ...[`${duration(Date.now() - Date.parse(startedAt))} ago`, oneLine(title, 50)],
  ]);
  console.log(printable(table([['KEY', 'STATUS', 'ISSUES', 'COST', 'STARTED', 'TITLE'], ...rows])));
  console.log(`\nTo open one: autoresearch report ${batches[0]?.key}`);
}

export function register(program: Command): void {
  command(program, 'status', 'show one run, or what needs you and all recent runs', 'status', 'status 10 --json')
    .argument('[run]', RUN_ARGUMENT)
    .option('--batches', "list all of the project's batches and watches, each with the key that opens it")
    .action((run: string | undefined, options: CommonOptions & { batches?: boolean }) =>
      withClient(options, async (client) => {
        if (options.batches && run !== undefined)
          throw new UserError({
            cause: '--batches lists every batch, so it takes no run.',
            fix: 'Leave out one of the two.',
          });
        if (options.batches) return printBatches(await client.batches(), options);
        if (run !== undefined) return printRun((await client.status(run)).view, options);
        const { table } = await import('./render/table.js');
        const records = await client.list();
        const waiting = await client.waiting(records);
        if (options.json)
          return console.log(JSON.stringify({ runs: records.map(({ view }) => jsonOf(view)), waiting }));
        if (waiting.length > 0) console.log(printable(`${describeWaiting(waiting)}\n`));
        if (records.length === 0) return console.log('No runs yet. Start one with: autoresearch start <issue>');
        console.log(
          printable(table([['RUN', 'STATUS', 'SCORE', 'COST', 'WHEN', 'CHANGE', 'TITLE'], ...records.map(rowOf)])),
        );
        if (records.some(({ view }) => view.kind === 'batch'))
          console.log('\nFor earlier batches: autoresearch status --batches');
      }),
    );
}
