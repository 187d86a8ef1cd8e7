import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { describeRun } from '../../src/runs/records.js';
import { clientFor, embeddedEndpoint } from '../../src/service/endpoint.js';
import { openHome } from '../../src/system/home.js';
import { waitUntil } from '../../src/system/wait.js';
import { isWide } from '../support/breadth.js';
import { kill, serviceFor } from '../support/own-service.js';
import { until } from '../support/owner.js';
import { buildRelease } from '../support/released.js';
import { sandbox } from '../support/sandbox.js';
import { HAPPY, SOLUTION } from '../support/scenario.js';
import { LEFT_OPEN } from './left-open.js';

const LONG = 600_000;
let released = '';

beforeAll(async () => {
  released = await buildRelease('f040ee2');
}, LONG);

const runReleased = ({ dir, env }, args) =>
  execa(released, [...args, '--json'], { cwd: dir, env, extendEnv: false, reject: false, stdin: 'ignore' });

/** A home that 0.1.0 has been serving, with every scenario left open in it. */
async function leaveOpen(context, scenarios) {
  const service = serviceFor(context);
  const box = service.sandbox();
  await runReleased(box, ['service', 'start']);
  const client = clientFor(openHome(box.env), embeddedEndpoint(service.living('server')), null);
  context.onTestFinished(() => client.connection.close());
  const record = (run) => describeRun(client, run);
  const stage = {
    context,
    root: service.root,
    temporal: () => client,
    async old(where, ...args) {
      const { stdout, stderr } = await runReleased(where, args);
      return JSON.parse(stdout || expect.unreachable(stderr));
    },
    view: async (run) => (await record(run)).view,
    async ended(run) {
      await until(async () => !(await record(run)).open);
      return (await record(run)).view;
    },
  };
  const checks = [];
  for (const [name, scenario] of Object.entries(scenarios)) checks.push([name, await scenario(stage)]);
  const { taskQueue, host } = openHome(box.env);
  const countOn = async (queue) =>
    (await client.workflow.count(`TaskQueue = '${queue}' AND ExecutionStatus = 'Running'`)).count;
  return {
    service,
    box,
    hasCarriedOne: async () => (await countOn(taskQueue)) > 0,
    async goesOn() {
      await until(async () => (await countOn(`autoresearch-${host}`)) === 0);
      await Promise.all(
        checks.map(([name, check]) => check().catch((error) => expect.soft(error, name).toBeUndefined())),
      );
      for await (const { workflowId, runId } of client.workflow.list()) {
        const { events } = await client.workflow.getHandle(workflowId, runId).fetchHistory();
        const failures = events.flatMap((event) => event.workflowTaskFailedEventAttributes?.failure?.message ?? []);
        expect(failures.join('\n'), workflowId).not.toMatch(/nondetermin/i);
      }
    },
  };
}

test('what 0.1.0 left open goes on after any command of this build, and can be followed again', {
  timeout: LONG,
}, async (context) => {
  async function followed({ root }) {
    const box = sandbox({ root, script: { ...HAPPY, implement: { write: SOLUTION, waitFor: 'go' } } });
    const follower = runReleased(box, ['start', '10']);
    await until(() => box.calls().length === 1);
    return async () => {
      box.release('go');
      // 0.1.0 cannot read a sealed history, and must not pass off what it last saw as the result.
      expect(await follower).toMatchObject({ failed: true, stdout: '' });
      expect(await box.start()).toMatchObject({ status: 'completed', agentCalls: 2 });
      expect(box.calls()).toHaveLength(2);
    };
  }
  const { box, goesOn } = await leaveOpen(context, { ...LEFT_OPEN, followed });
  await box.cli(['status']);
  await goesOn();
});

test.runIf(isWide)(
  'it also does when the old worker, the new one and the server are killed along the way',
  {
    timeout: LONG,
  },
  async (context) => {
    const { service, box, hasCarriedOne, goesOn } = await leaveOpen(context, LEFT_OPEN);
    await kill(service.living('worker'));
    for (const isTime of [() => true, hasCarriedOne]) {
      const upgrading = box.cli(['status']);
      await waitUntil(() => service.living('worker'), 60_000);
      while (!(await isTime()));
      const processes = [service.living('worker'), service.living('server')];
      await kill(...processes.filter(Boolean));
      await upgrading;
    }
    await box.cli(['status']);
    await goesOn();
  },
);
