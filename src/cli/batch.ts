import { type Command, Option } from 'commander';
import type { Autoresearch, BatchOptions } from '../client.js';
import { type CommonOptions, command, say, withClient } from './command.js';
import { followStarted } from './follow.js';
import { addIssueFlags } from './run-flags.js';

interface Options extends BatchOptions, CommonOptions {
  dryRun?: boolean;
  schedule?: string;
  listSchedules?: boolean;
  unschedule?: string;
}

async function batch(client: Autoresearch, issues: string[], options: Options): Promise<unknown> {
  const { printBacklog, printSchedules } = await import('./render/batch.js');
  if (options.unschedule !== undefined) {
    await client.unschedule(options.unschedule);
    say(options, `Removed the schedule ${options.unschedule}.`);
  }
  if (options.unschedule !== undefined || options.listSchedules)
    return printSchedules(await client.schedules(), options);
  if (options.dryRun || /^(yes|true|1)$/i.test(process.env.RUN_ALL_DRY_RUN ?? '')) {
    return printBacklog(await client.backlog(issues, options), options);
  }
  if (options.schedule !== undefined)
    return printSchedules([await client.schedule(options.schedule, issues, options)], options);
  return followStarted(client, await client.batch(issues, options), options);
}

export function register(program: Command): void {
  const examples = ['batch --label ready --budget-usd 50', 'batch 3 4 7 --dry-run', 'batch --schedule "0 22 * * 1-5"'];
  const described = command(program, 'batch', 'work through all open issues, or those named', ...examples)
    .argument('[issues...]', 'issue ids (default: all open issues)')
    .option('--label <name>', 'only issues with this label')
    .option('--concurrency <count>', 'issues at once (default: 4)')
    .option('--max-rounds <count>', 'rounds that may write, for each issue')
    .option('--dry-run', 'print the order and why, and start nothing')
    .option('--schedule <cron>', 'start this batch on a schedule, in local time')
    .option('--list-schedules', 'show the schedules')
    .addOption(new Option('--unschedule <id>', 'remove a schedule').conflicts('dryRun'));
  addIssueFlags(described).action((issues: string[], options: Options) =>
    withClient(options, (client) => batch(client, issues, options)),
  );
}
