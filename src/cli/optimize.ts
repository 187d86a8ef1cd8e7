import type { Command } from 'commander';
import type { OptimizeOptions } from '../client.js';
import { RESEARCH_FLAGS } from '../research/flags.js';
import { type CommonOptions, command, withClient } from './command.js';
import { followStarted } from './follow.js';
import { addRunFlags, collect } from './run-flags.js';

export function register(program: Command): void {
  const flagsOnly =
    'optimize --goal "Faster sort" --metric ms --direction minimize --evaluator "node bench.js" --allowed src/sort.js';
  const optimize = command(
    program,
    'optimize',
    'change, measure, keep or discard: improve anything with a score',
    'optimize',
    flagsOnly,
  )
    .argument('[research]', 'the research file (default: research.md)')
    .option('-c, --continue', "go on from the last run's best")
    .option('--again', 'start afresh, whatever the last run did');
  for (const { flag, description, repeatable } of RESEARCH_FLAGS) {
    if (repeatable) optimize.option(flag, description, collect);
    else optimize.option(flag, description);
  }
  addRunFlags(optimize).action((file: string | undefined, options: OptimizeOptions & CommonOptions) =>
    withClient(options, async (client) => followStarted(client, await client.optimize(file, options), options)),
  );
}
