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
    .argument('[research]', 'the research file (default: research.md or autoresearch.md)')
    .option('-c, --continue', "go on from the last run's best")
    .option('--again', 'start afresh, whatever the last run did')
    .option('--no-hard-gate', "with no Guard, do not let the project's gates guard")
    .option('--dry-run', 'show what would run and about how many calls it takes, and start nothing');
  for (const { flag, description, repeatable } of RESEARCH_FLAGS) {
    if (repeatable) optimize.option(flag, description, collect);
    else optimize.option(flag, description);
  }
  addRunFlags(optimize).action(
    (file: string | undefined, options: OptimizeOptions & CommonOptions & { dryRun?: boolean }) =>
      withClient(options, async (client) => {
        if (!options.dryRun) return followStarted(client, await client.optimize(file, options), options);
        const { printExperimentPreview } = await import('./render/experiment-preview.js');
        return printExperimentPreview(await client.previewExperiment(file, options), options);
      }),
  );
}
