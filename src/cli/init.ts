import type { Command } from 'commander';
import { type CommonOptions, command, say } from './command.js';

const EXAMPLE = '.autoresearch/issues/example.md';

function printWritten(
  files: { dir: string; written: string[]; kept: string[] },
  options: CommonOptions,
  next: string[],
): void {
  const lines = [
    ...files.written.map((name) => `Wrote ${name}`),
    ...files.kept.map((name) => `Kept ${name}, which was there already`),
    `\nNext, in ${files.dir}:`,
    ...next,
  ];
  say(options, ...lines);
  if (options.json) console.log(JSON.stringify(files));
}

async function initExperiment(template: string, options: CommonOptions): Promise<void> {
  const { writeExperimentTemplate } = await import('../research/templates.js');
  const { existingDir } = await import('../runs/project.js');
  const dir = existingDir(options.project ?? '.');
  const { written, kept, adapt } = writeExperimentTemplate(template, dir);
  printWritten({ dir, written, kept }, options, [
    `  1. Try it as it is, or make it yours. ${adapt}`,
    '  2. Commit the files (after `git init`, if this is no repository yet). Experiments start from',
    '     the last commit, so an evaluator or rubric that is not committed cannot be used.',
    '  3. Run `autoresearch optimize`.',
  ]);
}

async function initProject(options: CommonOptions): Promise<void> {
  const { environmentOf } = await import('../system/environment.js');
  const { findPlace } = await import('../runs/project.js');
  const { writeStarter } = await import('../project/starter.js');
  const env = environmentOf(process.env);
  const { top, folders } = await findPlace(options.project ?? '.', env);
  const files = writeStarter(top, folders.work, env);
  const hasExample = [...files.written, ...files.kept].includes(EXAMPLE);
  printWritten(files, options, [
    '  1. Look over .autoresearch/config.yaml. `autoresearch check` tries its gates, and `autoresearch doctor` checks the rest.',
    hasExample
      ? `  2. Copy ${EXAMPLE} to issue-001-<name>.md beside it, and rewrite it; or use a hosted issue.`
      : '  2. Pick one of the issues in .autoresearch/issues.',
    '  3. Run `autoresearch start <its number>`.',
  ]);
}

export function register(program: Command): void {
  command(
    program,
    'init',
    'write a starting config, or a working experiment; overwrites nothing',
    'init',
    'init --experiment performance',
  )
    .option('--experiment <template>', 'ml, performance, skill, content or lighthouse')
    .action((options: CommonOptions & { experiment?: string }) =>
      options.experiment === undefined ? initProject(options) : initExperiment(options.experiment, options),
    );
}
