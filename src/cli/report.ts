import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Command } from 'commander';
import type { Autoresearch, RunRecord } from '../client.js';
import { describeMorning } from '../domain/morning/morning.js';
import { messageOf, UserError } from '../domain/text/problems.js';
import { slug } from '../domain/text/text.js';
import { digest } from '../system/digest.js';
import { type CommonOptions, command, RUN_ARGUMENT, withClient } from './command.js';
import { printable } from './render/printable.js';
import { describeWaiting } from './render/waiting.js';

interface ReportOptions extends CommonOptions {
  out?: string;
  since?: string;
  latest?: boolean;
}

/** Returns the file's path. By default it goes in the home, which keeps the checkout clean. */
function save(client: Autoresearch, name: string, page: string, out?: string): string {
  const file = resolve(out ?? join(client.home.dir, 'reports', `${name}.html`));
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, page);
  } catch (error) {
    throw new UserError({
      cause: `Cannot write ${file} (${messageOf(error)}).`,
      fix: 'Give --out a file that you can write.',
    });
  }
  return file;
}

export async function saveReport(client: Autoresearch, record: RunRecord, out?: string): Promise<string> {
  const { run, key } = record.view;
  return save(client, record.isEarlier ? key : run, await client.report(record), out);
}

/** The summary goes to stderr, so that `open $(autoresearch report)` gets only the address. */
async function reportMorning(client: Autoresearch, { since, out, json }: ReportOptions): Promise<void> {
  const morning = await client.morning({ since });
  const { project, until, needsYou, problems } = morning;
  const name = project ? `${slug(basename(project))}-${digest(project, 6)}` : 'all';
  const file = save(client, `${name}-${until.slice(0, 10)}`, await client.report(morning), out);
  if (json) return console.log(JSON.stringify({ run: null, file, ...morning }));
  // An open batch's notes say what it has skipped.
  const notes = [...morning.batches.flatMap((batch) => (batch.endedAt ? [] : batch.notes)), ...problems];
  const parts = [describeMorning(morning), needsYou.length > 0 && describeWaiting(needsYou), notes.join('\n')];
  console.error(printable(`${parts.filter(Boolean).join('\n\n')}\n`));
  console.log(pathToFileURL(file).href);
}

async function report(client: Autoresearch, run: string | undefined, options: ReportOptions): Promise<void> {
  const asked = [run !== undefined && 'a run', options.latest && '--latest', options.since !== undefined && '--since'];
  if (asked.filter(Boolean).length > 1) {
    const cause = `report cannot take both ${asked.filter(Boolean).join(' and ')}.`;
    throw new UserError({ cause, fix: 'Name one run, or give --since for all runs of a span.' });
  }
  if (run === undefined && !options.latest) return reportMorning(client, options);
  const record = await (run === undefined ? client.latest() : client.status(run));
  const file = await saveReport(client, record, options.out);
  console.log(options.json ? JSON.stringify({ run: record.view.run, file }) : pathToFileURL(file).href);
}

export function register(program: Command): void {
  const examples = ['report', 'report --since 3d', 'report 10 --out report.html'];
  command(program, 'report', 'write one HTML page about the last day, or about one run', ...examples)
    .argument('[run]', RUN_ARGUMENT)
    .option('--since <time>', 'the span: a duration such as 12h or 7d, or a date (default: 24h)')
    .option('--latest', 'report on the run that started last')
    .option('--out <file>', 'where to write it (default: in the home)')
    .action((run: string | undefined, options: ReportOptions) =>
      withClient(options, (client) => report(client, run, options)),
    );
}
