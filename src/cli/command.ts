import type { Command } from 'commander';
import type { Autoresearch } from '../client.js';
import { printable } from './render/printable.js';

export interface CommonOptions {
  project?: string;
  json?: boolean;
}

export const RUN_ARGUMENT = 'an issue id in this project, or the id or key of a run';

/** Prints for a person. Under `--json`, stdout is kept for the result. */
export function say({ json }: { json?: boolean }, ...lines: string[]): void {
  (json ? console.error : console.log)(printable(lines.join('\n')));
}

export function command(program: Command, usage: string, description: string, ...examples: string[]): Command {
  const lines = examples.map((example) => `  autoresearch ${example}`);
  return program
    .command(usage)
    .description(description)
    .option('-p, --project <path>', 'the project (default: the current directory)')
    .option('--json', 'print one JSON object; progress goes to stderr')
    .addHelpText('after', `\nExample${examples.length > 1 ? 's' : ''}:\n${lines.join('\n')}`);
}

/** Loads the client only now, so that `--help` never loads Temporal. */
export async function withClient(
  options: CommonOptions,
  use: (client: Autoresearch) => Promise<unknown>,
): Promise<void> {
  const { Autoresearch } = await import('../client.js');
  const client = new Autoresearch({ project: options.project, onProgress: (line) => console.error(line) });
  try {
    await use(client);
  } finally {
    await client.close();
  }
}
