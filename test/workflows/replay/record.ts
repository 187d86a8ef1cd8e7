// `npm run record:histories [-- --force]`
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { WORKFLOW_FORMAT } from '../../../src/domain/run/protocol.js';
import { packagePath } from '../../../src/system/package-path.js';
import setup from '../../support/global-setup.js';
import { ownerOf } from '../../support/owner.js';
import { sandbox } from '../../support/sandbox.js';
import { HISTORIES, replay, scrubbed, unsealed } from './histories.js';
import { cleanups, SCENARIOS } from './scenarios.js';

/** An execution's history, then those of its children and of the executions that it continued as. */
async function* historiesFrom(temporal, workflowId, runId) {
  const history = unsealed(await temporal.workflow.getHandle(workflowId, runId).fetchHistory(), temporal);
  yield history;
  for (const event of history.events) {
    const child = event.childWorkflowExecutionStartedEventAttributes?.workflowExecution;
    const next = event.workflowExecutionContinuedAsNewEventAttributes?.newExecutionRunId;
    if (child) yield* historiesFrom(temporal, child.workflowId, child.runId);
    if (next) yield* historiesFrom(temporal, workflowId, next);
  }
}

async function record(name, { ends, executions = 1, play = (owner) => owner.run(), ...scenario }) {
  const box = (await scenario.box?.()) ?? sandbox(scenario.sandbox);
  const owner = await ownerOf(box);
  try {
    const { view, firstExecution } = await play(owner, box);
    if (view.status !== ends) throw new Error(`${name} ended ${view.status} (${view.reason}), not ${ends}.`);
    const replacements = {
      [box.env.HOME]: '/sandbox',
      [process.execPath]: '/bin/node',
      [`${dirname(packagePath('package.json'))}/`]: '/autoresearch/',
      [owner.api.home.host]: 'host',
    };
    const files = [];
    for await (const history of historiesFrom(owner.temporal, view.run, firstExecution)) {
      files.push([`${name}-${files.length + 1}.json.gz`, scrubbed(history, replacements)]);
      console.log(`${files.at(-1)[0]}: ${history.events.length} events`);
    }
    if (files.length < executions) throw new Error(`${name} had ${files.length} of its ${executions} executions.`);
    return Object.fromEntries(files);
  } finally {
    await owner.close();
  }
}

const dir = join(HISTORIES, `format-${WORKFLOW_FORMAT}`);
if (existsSync(dir) && !process.argv.includes('--force')) {
  console.error(`${dir} exists, and the histories of a released format must stay as they are.`);
  console.error(
    'Raise WORKFLOW_FORMAT, or if this one is unreleased, replace them with: npm run record:histories -- --force',
  );
  process.exit(2);
}

const histories = {};
const teardown = await setup();
try {
  for (const [name, scenario] of Object.entries(SCENARIOS)) Object.assign(histories, await record(name, scenario));
} finally {
  await teardown();
  for (const cleanup of cleanups) await cleanup();
}
const errors = await replay(histories);
if (Object.keys(errors).length > 0) throw new Error(`These do not replay: ${JSON.stringify(errors, null, 2)}`);
rmSync(HISTORIES, { recursive: true, force: true });
mkdirSync(dir, { recursive: true });
for (const [name, json] of Object.entries(histories)) writeFileSync(join(dir, name), gzipSync(JSON.stringify(json)));
