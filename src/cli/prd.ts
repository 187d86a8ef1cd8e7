import { createInterface } from 'node:readline/promises';
import type { Command } from 'commander';
import type { Autoresearch, PrdOptions, SplitOptions, SplitResult } from '../client.js';
import { exitCodeOf } from '../domain/run/result.js';
import { describeSpend } from '../domain/run/spend.js';
import { UserError } from '../domain/text/problems.js';
import { count } from '../domain/text/text.js';
import { type CommonOptions, command, say, withClient } from './command.js';
import { followStarted, showProgress } from './follow.js';
import { outcomeLines, proposalLines } from './render/split.js';
import { addRunFlags, collect } from './run-flags.js';

type SplitFlags = SplitOptions & CommonOptions & { yes?: boolean; detach?: boolean; label?: string[] };

async function askToCreate({ issues, place }: SplitResult): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const missing = issues.filter(({ issue }) => issue === null).length;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D close it, and mean no.
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  const asked = terminal.question(`Create ${count(missing, 'issue')} in ${place}? [y/N] `).catch(() => '');
  const reply = await Promise.race([asked, closed]);
  terminal.close();
  console.error();
  return /^y(?:es)?$/i.test(reply.trim());
}

async function split(client: Autoresearch, file: string, flags: SplitFlags): Promise<void> {
  if (flags.yes && flags.detach) {
    throw new UserError({
      cause: '--detach returns before there are issues for --yes to create.',
      fix: 'Give one of them.',
    });
  }
  let isShown = false;
  const result = await client.split(file, {
    ...flags,
    labels: flags.label,
    async follow(started) {
      const record = await showProgress(client, started, flags);
      if (!record.open) say(flags, `Spent: ${describeSpend(record.view)}`, ...record.view.notes, '');
      return record;
    },
    confirm(proposal) {
      isShown = true;
      say(flags, ...proposalLines(proposal), '');
      return flags.yes === true || askToCreate(proposal);
    },
  });
  if (!isShown && result.issues.length > 0) say(flags, ...proposalLines(result), '');
  say(flags, ...outcomeLines(result, flags));
  if (flags.json) console.log(JSON.stringify(result));
  process.exitCode = exitCodeOf(result.status);
}

export function register(program: Command): void {
  addRunFlags(command(program, 'prd', 'have an agent write a PRD for an idea', 'prd "Export orders as CSV"'))
    .argument('<idea...>', 'what to build')
    .option('--out <file>', 'where to write it (default: .autoresearch/prd/<idea>.md)')
    .action((words: string[], options: PrdOptions & CommonOptions) =>
      withClient(options, async (client) => followStarted(client, await client.prd(words.join(' '), options), options)),
    );
  addRunFlags(
    command(program, 'split', 'turn a PRD into small issues', 'split prd.md', 'split prd.md --yes --label tonight'),
  )
    .argument('<prd.md>', 'the PRD')
    .option('-y, --yes', 'create the issues without asking')
    .option('--label <name>', 'give each new issue this label (repeatable)', collect)
    .option('--again', 'ask for a new split, although there is one of this text')
    .option('--issue-source <source>', 'where to create the issues (default: detected)')
    .option('--issues-dir <path>', 'local issues (default: .autoresearch/issues)')
    .action((file: string, flags: SplitFlags) => withClient(flags, (client) => split(client, file, flags)));
}
