import { existsSync, readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { runFolder } from '../../../src/runs/folder.js';
import { listProcesses, withVariable } from '../../../src/system/processes.js';
import { until } from '../../support/owner.js';
import { ISSUE_FILE } from '../../support/sandbox.js';
import { HAPPY, SCORES, SOLUTION, sub } from '../../support/scenario.js';
import { test } from './case.js';

/** A fix that never ends, with half its work written and a child outside its process group. */
const ENDLESS = {
  write: sub('half done'),
  sh: `node -e "child_process.spawn('sleep', ['600'], { detached: true, stdio: 'ignore' }).unref()"; touch $SCRIPT_DIR/fixing`,
  waitFor: 'never',
};
const SCRIPT = { implement: { write: SOLUTION, waitFor: 'go' }, review: SCORES[72], fix: ENDLESS };
const marked = (box) => {
  box.env.CASE = box.folder;
};
const processesOf = (box) => withVariable(listProcesses(), `CASE=${box.folder}`);
const isFixing = (box) => () => readdirSync(box.folder).includes('fixing');

function expectAborted({ box, api }, view) {
  expect(view).toMatchObject({ status: 'aborted', score: 72, commit: box.git('rev-parse', view.branch) });
  expect(processesOf(box)).toEqual([]);
  expect(existsSync(runFolder(api.home, view.key).open)).toBe(false);
  expect(box.rows().map((row) => row[3])).toEqual(['aborted']);
  expect(box.read(ISSUE_FILE).match(/## autoresearch result/g)).toHaveLength(1);
  box.git('checkout', '-q', view.branch);
  expect(box.read('src/sub.js')).toBe(SOLUTION['src/sub.js']);
}

const CONTROLS = {
  'the CLI':
    ({ box }) =>
    async (name, ...text) =>
      expect((await box.cli([name, '10', ...text])).exitCode).toBe(0),
  'the typed API':
    ({ api }) =>
    (name, ...text) =>
      api[name]('10', ...text),
  'the Web UI, which may only pause and abort':
    ({ api, stranger }, record) =>
    (name, ...text) =>
      ['pause', 'abort'].includes(name)
        ? stranger.workflow.getHandle(record.view.run).signal(name)
        : api[name]('10', ...text),
};

test.for(Object.keys(CONTROLS))('pause, steer, resume and abort through %s', async (how, { given }) => {
  const owner = await given({ script: SCRIPT }, marked);
  const { box, api } = owner;
  const record = await owner.start();
  const send = CONTROLS[how](owner, record);
  await until(() => box.calls().length > 0);
  await send('pause');
  await send('steer', 'Keep it to one line.');
  box.release('go');
  await until(async () => (await owner.status()) === 'paused');
  expect(box.turns()).toEqual(['a implement']);
  expect(box.delivered('src/sub.js')).toBe(SOLUTION['src/sub.js'].trim());

  await send('resume');
  await until(isFixing(box));
  expect(box.calls().map(({ prompt }) => prompt.includes('Keep it to one line.'))).toEqual([false, true, true]);
  expect(processesOf(box).length).toBeGreaterThanOrEqual(2);
  await send('abort');
  expectAborted(owner, (await api.follow(record)).view);
  await expect(api.pause('10')).rejects.toThrow('has ended (aborted)');
});

test.for(['cancel', 'terminate'])("Temporal's %s ends a run as an abort does", async (how, { given }) => {
  const owner = await given({ script: SCRIPT }, marked);
  owner.box.release('go');
  const record = await owner.start();
  await until(isFixing(owner.box));
  await owner.handle(record)[how]();
  expectAborted(owner, (await owner.api.follow(record)).view);
});

test('a run can be paused while it waits on a rate limit, and aborted while paused', async ({ given }) => {
  const config = { timeouts: { rateLimit: '1h' } };
  const { api, box, start, status } = await given({ script: { implement: { exit: 75 } }, agents: ['a'], config });
  await start();
  await until(async () => (await status()) === 'waiting');
  await api.pause('10');
  await until(async () => (await status()) === 'paused');
  await api.resume('10');
  await until(async () => (await status()) === 'waiting');
  await api.pause('10');
  await until(async () => (await status()) === 'paused');
  expect((await api.abort('10')).view).toMatchObject({ status: 'aborted', commit: null });
  expect(box.calls()).toHaveLength(1);
});

test('the cost of an aborted run is partial, since the call that was cut short reported none', async ({ given }) => {
  const script = { ...HAPPY, implement: { write: SOLUTION, usage: { costUsd: 1 } }, review: { waitFor: 'never' } };
  const { api, box, start } = await given({ script });
  await start();
  await until(() => box.calls().length === 2);
  expect((await api.abort('10')).view).toMatchObject({ agentCalls: 2, costUsd: 1, costIsPartial: true });
});
