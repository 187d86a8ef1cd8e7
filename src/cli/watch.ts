import type { Command } from 'commander';
import type { WatchOptions } from '../client.js';
import { type CommonOptions, command, withClient } from './command.js';
import { followStarted } from './follow.js';
import { addIssueFlags } from './run-flags.js';

const BUDGET_HELP: Record<string, string> = {
  '--budget-usd': 'the most to spend in a day (default: 50)',
  '--budget-tokens': 'the most tokens to use in a day',
  '--budget-time': 'the longest that one issue may take, such as 4h',
};

export function register(program: Command): void {
  const examples = ['watch --label ready', 'watch --label ready --every 5m --budget-usd 100 --detach'];
  const described = command(program, 'watch', 'take up issues as they are labelled, until aborted', ...examples)
    .option('--label <name>', 'the label that marks an issue as ready (required)')
    .option('--every <duration>', 'how often to look at the tracker (default: 1m)')
    .option('--concurrency <count>', 'issues at once (default: 4)')
    .option('--max-rounds <count>', 'rounds that may write, for each issue');
  for (const option of addIssueFlags(described).options)
    option.description = BUDGET_HELP[option.long ?? ''] ?? option.description;
  described.action((options: WatchOptions & CommonOptions) =>
    withClient(options, async (client) => followStarted(client, await client.watch(options), options)),
  );
}
