import type { Command } from 'commander';

export function register(program: Command): void {
  program
    .command('worker')
    .description("run this home's worker in the foreground, for a cluster or a process supervisor")
    .addHelpText('after', '\nExample:\n  TEMPORAL_ADDRESS=localhost:7233 autoresearch worker')
    .action(async () => {
      const { environmentOf } = await import('../system/environment.js');
      const { runWorker } = await import('../worker.js');
      await runWorker(environmentOf(process.env), { foreground: true });
    });
}
