import type { Command } from 'commander';
import prettyBytes from 'pretty-bytes';
import type { Cleaned, CleanOptions } from '../client.js';
import { count } from '../domain/text/text.js';
import { type CommonOptions, command, withClient } from './command.js';
import { printable } from './render/printable.js';

async function render({ dryRun, removed, freedBytes, saved }: Cleaned): Promise<string> {
  const { table } = await import('./render/table.js');
  if (removed.length === 0) return 'Nothing was removed.';
  const many = (wanted: string) => removed.filter(({ kind }) => kind === wanted).length;
  const [checkouts, logs, checks] = [many('worktree'), many('logs'), many('check')];
  const what = [
    checkouts && count(checkouts, 'checkout'),
    logs && `the logs of ${count(logs, 'run')}`,
    checks && `the files of ${count(checks, 'check')}`,
  ]
    .filter(Boolean)
    .join(' and ');
  const rows = table(removed.map(({ kind, bytes, path }) => [kind, prettyBytes(bytes), path]));
  return `${rows}\n${dryRun ? 'Would free' : 'Freed'} ${prettyBytes(freedBytes)}: ${what}. Branches are kept.${saved.map((ref) => `\nWhat was only in a checkout is kept as ${ref}`).join('')}`;
}

export function register(program: Command): void {
  const description = "remove ended runs' checkouts and old logs: of every project, or of the one given to -p";
  command(program, 'clean', description, 'clean --dry-run', 'clean --older-than 7d')
    .option('--older-than <duration>', 'remove the logs of runs that ended this long ago (default: 30d)')
    .option('--dry-run', 'only say what would be removed')
    .action((options: CommonOptions & CleanOptions) =>
      withClient(options, async (client) => {
        const cleaned = await client.clean(options);
        console.log(options.json ? JSON.stringify(cleaned) : printable(await render(cleaned)));
        for (const { path, cause } of cleaned.failed) console.error(printable(`error: cannot clean ${path}: ${cause}`));
        if (cleaned.failed.length > 0) process.exitCode = 1;
      }),
    );
}
