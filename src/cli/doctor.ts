import type { Command } from 'commander';
import type { Flags } from '../config/load.js';
import { type CommonOptions, command } from './command.js';
import { green, red, yellow } from './render/colour.js';
import { printable } from './render/printable.js';

const MARKS = { ok: green('✓'), warning: yellow('!'), failed: red('✗') };

export function register(program: Command): void {
  command(program, 'doctor', 'check everything that a run needs, and say how to mend what is missing', 'doctor')
    .option('-a, --agents <names>', 'the agents to check (default: those that a run would use)')
    .option('--issue-source <source>', 'where issues are (default: detected)')
    .action(async (options: CommonOptions & Flags) => {
      const { environmentOf } = await import('../system/environment.js');
      const { doctor } = await import('../doctor/index.js');
      const { table } = await import('./render/table.js');
      const checks = await doctor(options.project ?? '.', options, environmentOf(process.env));
      const ok = checks.every(({ state }) => state !== 'failed');
      const rows = checks.flatMap(({ check, state, detail, fix }) =>
        printable([detail, fix && `→ ${fix}`].filter(Boolean).join('\n'))
          .split('\n')
          .map((line, index) => (index === 0 ? [MARKS[state], check, line] : ['', '', line])),
      );
      console.log(
        options.json
          ? JSON.stringify({ ok, checks })
          : `${table(rows)}\n\n${ok ? 'Ready to run.' : 'A run could not work yet.'}`,
      );
      process.exitCode = ok ? 0 : 1;
    });
}
