import { pathToFileURL } from 'node:url';
import type { Command } from 'commander';
import { say, withClient } from './command.js';
import { followStarted } from './follow.js';
import { saveReport } from './report.js';

/** The user's own settings would change the story, and a webhook would announce it. */
const OWN_SETTINGS = ['PASSING_SCORE', 'MAX_CONSECUTIVE_FAILURES', 'AGENT_TIMEOUT', 'AUTORESEARCH_WEBHOOK'];

async function demo(options: { json?: boolean }): Promise<void> {
  const { environmentOf } = await import('../system/environment.js');
  const { createDemoProject } = await import('./demo-project.js');
  for (const name of OWN_SETTINGS) delete process.env[name];
  const project = await createDemoProject(environmentOf(process.env));
  say(
    options,
    "The agents' answers are scripted, so this costs nothing.\nThe workflow, server, git and gates are real.",
  );
  say(options, `Project: ${project}\n`);
  await withClient({ project }, async (client) => {
    const record = await followStarted(client, await client.start(1), options);
    say(options, `\nReport: ${pathToFileURL(await saveReport(client, record)).href}`);
    say(options, `Web UI: ${(await client.url(record)) ?? 'set AUTORESEARCH_UI_URL for a link'}`);
    say(
      options,
      'Next, with the command installed, in a project of yours: autoresearch init, then autoresearch doctor',
    );
  });
}

export function register(program: Command): void {
  program
    .command('demo')
    .description('watch a whole run on an example project, with scripted agents, at no cost')
    .option('--json', 'print one JSON object; progress goes to stderr')
    .addHelpText('after', '\nExample:\n  autoresearch demo')
    .action(demo);
}
