// What an owner does with an ended run: look at it, ask for more, land it.
import type { Command } from 'commander';
import type { DiffOptions, MergeOptions, ReviseOptions } from '../client.js';
import { type CommonOptions, command, RUN_ARGUMENT, withClient } from './command.js';
import { followStarted } from './follow.js';
import { printable } from './render/printable.js';
import { addIssueFlags, addLocalFlags, addRunFlags } from './run-flags.js';

export function register(program: Command): void {
  command(program, 'diff', "show a run's change", 'diff 10', 'diff 10 --stat')
    .argument('<run>', RUN_ARGUMENT)
    .option('--stat', 'only the files, and how much each has changed')
    .action((run: string, options: CommonOptions & DiffOptions) =>
      withClient(options, async (client) => {
        const diff = await client.diff(run, options);
        if (options.json) console.log(JSON.stringify({ diff }));
        else if (diff) process.stdout.write(process.stdout.isTTY ? printable(diff) : diff);
        else console.error('The run has changed nothing.');
      }),
    );
  const revise = command(
    program,
    'revise',
    "answer an ended run's question, or ask it for more",
    'revise 10 "Also quote commas"',
  )
    .argument('<issue>', 'the issue id')
    .argument('<text...>', 'your answer, or what else you want')
    .option('--max-rounds <count>', 'rounds that may write');
  addIssueFlags(revise).action((issue: string, words: string[], options: CommonOptions & ReviseOptions) =>
    withClient(options, async (client) =>
      followStarted(client, await client.revise(issue, words.join(' '), options), options),
    ),
  );
  const merge = command(
    program,
    'merge',
    'land completed local changes on their target',
    'merge 10',
    'merge 3 4 7',
  ).argument('<issues...>', 'issue ids, in any order');
  addLocalFlags(addRunFlags(merge)).action((issues: string[], options: CommonOptions & MergeOptions) =>
    withClient(options, async (client) => followStarted(client, await client.merge(issues, options), options)),
  );
}
