import { constants } from 'node:os';
import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import type { CheckOptions, CheckProgress } from '../client.js';
import { type CommonOptions, command } from './command.js';
import { dim } from './render/colour.js';
import { printable } from './render/printable.js';

type Flags = CommonOptions & Omit<CheckOptions, 'flows'> & { flows?: string };

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

async function flowsIn(file: string): Promise<unknown> {
  const { parseYaml } = await import('../config/config-file.js');
  return (file === '-' ? parseYaml('standard input', await text(process.stdin)) : parseYaml(file)).data ?? null;
}

/** A second signal ends the command at once. Its jobs end without it. */
function untilSignalled(): AbortSignal {
  const controller = new AbortController();
  for (const name of SIGNALS) {
    process.once(name, () => {
      process.exitCode = 128 + constants.signals[name];
      controller.abort();
    });
  }
  return controller.signal;
}

async function run(issue: string | undefined, flags: Flags): Promise<void> {
  const { environmentOf } = await import('../system/environment.js');
  const { check } = await import('../client/check.js');
  const { checkProgressLines, resultLines } = await import('./render/check.js');
  const out = flags.json ? process.stderr : process.stdout;
  // A terminal's last line says what is under way, until the next takes its place.
  const print = (lines: string[], status = '') =>
    out.write(`${out.isTTY ? '\r\x1b[K' : ''}${lines.map((line) => `${line}\n`).join('')}${out.isTTY ? status : ''}`);
  const onProgress = (progress: CheckProgress) =>
    print(
      checkProgressLines(progress),
      progress.kind === 'doing' ? dim(`… ${printable(progress.what).slice(0, 60)}`) : '',
    );
  const flows = flags.flows === undefined ? undefined : await flowsIn(flags.flows);
  const signal = untilSignalled();
  try {
    const result = await check({ ...flags, issue, flows, onProgress, signal }, environmentOf(process.env));
    print(resultLines(result));
    if (flags.json) console.log(JSON.stringify(result));
    process.exitCode = result.ok ? 0 : 1;
  } catch (error) {
    print(signal.aborted ? ['The check was stopped.'] : []);
    if (!signal.aborted) throw error;
  }
}

export function register(program: Command): void {
  const description = 'run set-up, the gates and the UI gate on the files as they are, with no agent and no cost';
  command(program, 'check', description, 'check', 'check 10', 'check --flows flows.yaml')
    .argument('[issue]', "also play this issue's flows")
    .option('--flows <file>', 'also play these flows: steps by name, in JSON or YAML; - for standard input')
    .option('--no-ui-verify', 'check nothing in a browser')
    .option('--issue-source <source>', 'where issues are (default: detected)')
    .option('--issues-dir <path>', 'local issues (default: .autoresearch/issues)')
    .action(run);
}
