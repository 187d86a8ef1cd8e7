import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { UserError } from '../domain/problems.js';
import { type CommonOptions, command } from './command.js';

async function initExperiment(template: string, options: CommonOptions): Promise<void> {
  const { writeExperimentTemplate } = await import('../config/research/templates.js');
  const dir = resolve(options.project ?? '.');
  if (!existsSync(dir)) throw new UserError({ cause: `${dir} does not exist.`, fix: 'Check the path given to -p.' });
  const { written, kept, adapt } = writeExperimentTemplate(template, dir);
  const lines = [
    ...written.map((name) => `Wrote ${name}`),
    ...kept.map((name) => `Kept ${name}, which was there already`),
    `\nNext, in ${dir}:`,
    `  1. Try it as it is, or make it yours. ${adapt}`,
    '  2. Commit the files (after `git init`, if this is no repository yet). Experiments start from',
    '     the last commit, so an evaluator or rubric that is not committed cannot be used.',
    '  3. Run `autoresearch optimize`.',
  ];
  (options.json ? console.error : console.log)(lines.join('\n'));
  if (options.json) console.log(JSON.stringify({ dir, written, kept }));
}

export function register(program: Command): void {
  command(program, 'init', 'write a working start for an experiment', 'init --experiment performance')
    .requiredOption('--experiment <template>', 'ml, performance, skill, content or lighthouse')
    .action((options: CommonOptions & { experiment: string }) => initExperiment(options.experiment, options));
}
