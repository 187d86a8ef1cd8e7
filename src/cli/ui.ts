import type { Command } from 'commander';
import { UserError } from '../domain/text/problems.js';
import { type CommonOptions, command, RUN_ARGUMENT, withClient } from './command.js';

export function register(program: Command): void {
  command(program, 'ui', "open Temporal's Web UI, at a run if one is named", 'ui 10')
    .argument('[run]', RUN_ARGUMENT)
    .action((run: string | undefined, options: CommonOptions) =>
      withClient(options, async (client) => {
        const url = await client.url(run);
        if (!url)
          throw new UserError({
            cause: "This cluster's Web UI is not known.",
            fix: 'Set AUTORESEARCH_UI_URL to its address.',
          });
        console.log(options.json ? JSON.stringify({ url }) : url);
        // With no browser to open, the printed address is the answer.
        if (process.stdout.isTTY && !options.json) await (await import('open')).default(url).catch(() => {});
      }),
    );
}
