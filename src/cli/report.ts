import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Command } from 'commander';
import type { Autoresearch, RunRecord } from '../client.js';
import { messageOf, UserError } from '../domain/text/problems.js';
import { type CommonOptions, command, RUN_ARGUMENT, withClient } from './command.js';

/** Returns the file's path. By default it goes in the home, which keeps the checkout clean. */
export async function saveReport(client: Autoresearch, record: RunRecord, out?: string): Promise<string> {
  const file = resolve(out ?? join(client.home.dir, 'reports', `${record.view.run}.html`));
  const report = await client.report(record);
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, report);
  } catch (error) {
    throw new UserError({
      cause: `Cannot write ${file} (${messageOf(error)}).`,
      fix: 'Give --out a file that you can write.',
    });
  }
  return file;
}

export function register(program: Command): void {
  command(program, 'report', 'write one HTML file about a run, a batch or an experiment', 'report 10 --out report.html')
    .argument('[run]', `${RUN_ARGUMENT} (default: the latest)`)
    .option('--out <file>', 'where to write it (default: in the home)')
    .action((run: string | undefined, options: CommonOptions & { out?: string }) =>
      withClient(options, async (client) => {
        const record = await (run === undefined ? client.latest() : client.status(run));
        const file = await saveReport(client, record, options.out);
        console.log(options.json ? JSON.stringify({ run: record.view.run, file }) : pathToFileURL(file).href);
      }),
    );
}
