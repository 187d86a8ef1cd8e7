import type { Command } from 'commander';
import type { StartOptions } from '../client.js';
import { type CommonOptions, command, withClient } from './command.js';
import { followStarted } from './follow.js';
import { addIssueFlags } from './run-flags.js';

export function register(program: Command): void {
  const start = command(
    program,
    'start',
    'take one issue to a judged change, and follow it',
    'start 10',
    'start 10 -a claude,codex --budget-usd 5',
    'start -c 10 5',
  )
    .argument('<issue>', 'the issue id')
    .argument('[max-rounds]', 'rounds that may write (default: 42)')
    .option('-c, --continue', "go on from the last run's branch")
    .option('--again', 'start afresh, whatever the last run did')
    .option('--forget', 'with -c or --again: leave out what steer and revise have said')
    .option('--dry-run', 'show the criteria, agents, gates and delivery, and start nothing');
  addIssueFlags(start).action(
    (issue: string, maxRounds: string | undefined, flags: StartOptions & CommonOptions & { dryRun?: boolean }) =>
      withClient(flags, async (client) => {
        const options = { ...flags, maxRounds };
        if (flags.dryRun)
          return (await import('./render/preview.js')).printPreview(await client.preview(issue, options), flags);
        return followStarted(client, await client.start(issue, options), flags);
      }),
  );
}
