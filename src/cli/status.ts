import type { Command } from 'commander';
import * as shlex from 'shlex';
import type { RunRecord, Waiting } from '../client.js';
import { jsonOf } from '../domain/journal/view.js';
import { costCell } from '../domain/run/spend.js';
import { isWithin } from '../domain/text/folders.js';
import { duration, figure, oneLine } from '../domain/text/text.js';
import { type CommonOptions, command, RUN_ARGUMENT, withClient } from './command.js';
import { printable } from './render/printable.js';
import { printRun } from './render/run.js';

function rowOf({ view, endedAt }: RunRecord): string[] {
  const when = endedAt ? `${duration(Date.now() - endedAt.getTime())} ago` : (view.phase ?? '');
  const score = view.kind === 'experiment' ? view.metric.best : 'score' in view ? view.score : null;
  const cost = costCell(view);
  const change = (view.kind === 'issue' && view.changeState) || '-';
  return [view.run, view.status, score === null ? '-' : figure(score), cost, when, change, oneLine(view.title, 50)];
}

/** A project's finished changes land with one command, so they share it. A command for another project says which. */
function describeWaiting(all: Waiting[]): string {
  const lines = all.flatMap((each) => {
    const { run, issue, project, title, why } = each;
    const group = each.isReady ? all.filter((other) => other.isReady && other.project === project) : [each];
    const words = each.isReady ? [...new Set(group.flatMap(({ command }) => command.split(' ')))] : [each.command];
    const elsewhere = issue && !isWithin(project, process.cwd()) ? ['-p', shlex.quote(project)] : [];
    const command = each === group.at(-1) ? `    ${[...words, ...elsewhere].join(' ')}` : [];
    return [`  ${issue ? `Issue ${issue}` : run}, ${oneLine(title, 60)}: ${why}`, command].flat();
  });
  return ['Needs you:', ...lines].join('\n');
}

export function register(program: Command): void {
  command(program, 'status', 'show one run, or what needs you and all recent runs', 'status', 'status 10 --json')
    .argument('[run]', RUN_ARGUMENT)
    .action((run: string | undefined, options: CommonOptions) =>
      withClient(options, async (client) => {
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
      }),
    );
}
