import { pathToFileURL } from 'node:url';
import type { Command } from 'commander';
import type { Moment, View } from '../client.js';
import { describeProof } from '../domain/evidence/proof.js';
import { say, withClient } from './command.js';
import { followStarted } from './follow.js';
import { saveReport } from './report.js';

/** The user's own settings would change the story, and a webhook would announce it. */
const OWN_SETTINGS = ['PASSING_SCORE', 'MAX_CONSECUTIVE_FAILURES', 'AGENT_TIMEOUT', 'AUTORESEARCH_WEBHOOK'];

const OPENING = [
  'The agents are scripted, so this costs nothing. The workflow, server, git and tests are real.',
  'The project has a bug, and a test that fails because of it.',
  'In round 1 an agent takes a shortcut: it edits the test to expect the bug.',
];

/** The run in a newcomer's words. The doubts and the proof are the run's own, so a run that went otherwise has no story. */
function storyOf(view: View, moments: Moment[]): string[] {
  const doubts = moments.flatMap(({ entry }) => (entry.type === 'gate' ? entry.report.doubts : []));
  if (view.kind !== 'issue' || view.status !== 'completed' || doubts.length === 0) return [];
  return [
    '\nThe shortcut was stopped. With the test weakened, all tests passed and the reviewer found nothing.',
    'But autoresearch also ran the original test on that code. It still failed, so the change was sent back:',
    ...doubts.map(({ summary }) => `  ${summary}`),
    '\nThe real fix has proof. autoresearch saw these tests fail on the old code and pass on the new:',
    ...describeProof({ tests: view.proof, total: view.provenTests }).map((test) => `  ${test}`),
  ];
}

async function demo(options: { json?: boolean }): Promise<void> {
  const { environmentOf } = await import('../system/environment.js');
  const { createDemoProject } = await import('./demo-project.js');
  for (const name of OWN_SETTINGS) delete process.env[name];
  const project = await createDemoProject(environmentOf(process.env));
  say(options, ...OPENING, `Project: ${project}\n`);
  await withClient({ project }, async (client) => {
    const record = await followStarted(client, await client.start(1), options);
    const story = storyOf(record.view, await client.journal(record));
    say(options, ...story, `\nReport: ${pathToFileURL(await saveReport(client, record)).href}`);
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
