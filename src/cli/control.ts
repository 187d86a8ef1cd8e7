import type { Command } from 'commander';
import type { RunRecord } from '../client.js';
import { type CommonOptions, command, RUN_ARGUMENT, withClient } from './command.js';
import { followStarted } from './follow.js';
import { printRun } from './render/run.js';

async function confirm({ view }: RunRecord, options: CommonOptions, text: string): Promise<void> {
  if (options.json) await printRun(view, options);
  else console.log(`${view.run} ${text}`);
}

export function register(program: Command): void {
  command(program, 'pause', 'let the step in hand finish, then wait', 'pause 10')
    .argument('<run>', RUN_ARGUMENT)
    .action((run: string, options: CommonOptions) =>
      withClient(options, async (client) =>
        confirm(await client.pause(run), options, 'will pause after the step in hand.'),
      ),
    );
  command(program, 'resume', 'go on after a pause', 'resume 10')
    .argument('<run>', RUN_ARGUMENT)
    .action((run: string, options: CommonOptions) =>
      withClient(options, async (client) => confirm(await client.resume(run), options, 'goes on.')),
    );
  command(program, 'abort', 'end a run now, keeping its best work on its branch', 'abort 10')
    .argument('<run>', RUN_ARGUMENT)
    .action((run: string, options: CommonOptions) =>
      withClient(options, async (client) => {
        const record = await client.status(run);
        if (!record.open) console.error(`${record.view.run} has ended already, so nothing was stopped.`);
        await printRun((await client.abort(record)).view, options);
      }),
    );
  command(program, 'approve', 'answer a run that waits for your word, or has ended for want of it', 'approve 10')
    .argument('<run>', RUN_ARGUMENT)
    .option('--reject', 'say no instead')
    .action((run: string, options: CommonOptions & { reject?: boolean }) =>
      withClient(options, async (client) => {
        const asking = await client.status(run);
        const record = await client.approve(asking, options);
        if (!asking.open) return followStarted(client, { how: 'started', record }, options);
        return confirm(record, options, options.reject ? 'is rejected.' : 'is approved.');
      }),
    );
  command(program, 'steer', "give a run's agents guidance", 'steer 10 "Use the existing CSV writer"')
    .argument('<run>', RUN_ARGUMENT)
    .argument('<text...>', 'the guidance')
    .action((run: string, words: string[], options: CommonOptions) =>
      withClient(options, async (client) => {
        const record = await client.steer(run, words.join(' '));
        const calls = record.view.kind === 'experiment' ? 'its next agent call' : 'every later agent call';
        return confirm(record, options, `will pass that to ${calls}.`);
      }),
    );
}
