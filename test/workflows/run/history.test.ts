import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defaultPayloadConverter } from '@temporalio/common';
import { expect } from 'vitest';
import { runFolder } from '../../../src/runs/folder.js';
import { until } from '../../support/owner.js';
import { BROKEN, finding, reviewOf, SCORES, SOLUTION, sub } from '../../support/scenario.js';
import { textUnder } from '../../support/traces.js';
import { historyText, unsealed } from '../replay/histories.js';
import { test } from './case.js';

const SECRETS = { MODEL_API_KEY: 'model-key-51c7e0', DB_PASSWORD: 'copied-pass-93ab12' };
const decode = (payload) => defaultPayloadConverter.fromPayload(payload);

test('a secret that agents and gates print reaches no history, log, prompt, commit or result', async ({ given }) => {
  const leak = 'echo "saw $MODEL_API_KEY and $(cat db.local)"';
  const script = {
    implement: [
      { sh: `${leak} >&2`, exit: 1 },
      { sh: leak, write: BROKEN, waitFor: 'steered' },
    ],
    fix: { sh: leak, write: sub() },
    review: reviewOf([finding('security', 'fatal', `it shows ${SECRETS.MODEL_API_KEY}`)]),
  };
  const config = { copy: ['db.local'], passEnv: ['MODEL_API_KEY'], gates: { test: `${leak}; node test/sub.test.js` } };
  const { api, box, start, handle, temporal } = await given({
    script,
    config,
    env: { MODEL_API_KEY: SECRETS.MODEL_API_KEY },
  });
  box.write({ 'db.local': `DB_PASSWORD=${SECRETS.DB_PASSWORD}` });
  const record = await start({ maxRounds: 2 });
  await until(() => box.calls().length > 0);
  await api.steer(record, `Never print ${SECRETS.MODEL_API_KEY} or ${SECRETS.DB_PASSWORD}.`);
  box.release('steered');
  const { view } = await api.follow(record);
  expect(view).toMatchObject({ status: 'blocked', agentCalls: 4 });

  const showsLeak = {
    history: historyText(unsealed(await handle(record).fetchHistory(), temporal)),
    folder: await textUnder(runFolder(api.home, view.key).dir),
    prompts: JSON.stringify(box.calls().map(({ prompt }) => prompt)),
  };
  for (const text of Object.values(showsLeak)) expect(text).toContain('saw [redacted] and DB_PASSWORD=[redacted]');
  const places = {
    ...showsLeak,
    service: ['server', 'worker'].map((name) => readFileSync(join(api.home.dir, `service/${name}.log`))).join(),
    results: await textUnder(join(box.dir, '.autoresearch')),
    commits: box.git('log', '--all', '--patch'),
  };
  const secrets = [...Object.values(SECRETS), api.home.key];
  expect(Object.keys(places).filter((name) => secrets.some((secret) => places[name].includes(secret)))).toEqual([]);
});

test('history has summaries and search attributes, and its start cannot be used again or altered', async ({
  given,
}) => {
  const script = { implement: { write: SOLUTION }, review: SCORES[88] };
  const { api, box, run, events, temporal } = await given({ script });
  const record = await run();
  const history = await events(record);
  const scheduled = history.filter((event) => event.activityTaskScheduledEventAttributes);
  expect(scheduled.map(({ userMetadata }) => decode(userMetadata.summary))).toEqual(
    expect.arrayContaining(['round 1 · a · implement', 'round 1 · gates', 'round 2 · b · review']),
  );
  expect(decode(history[0].userMetadata.summary)).toBe('Add subtraction');
  const input = decode(unsealed(history[0], temporal).workflowExecutionStartedEventAttributes.input.payloads[0]);
  const { request } = input;
  const query = `AutoresearchProject = '${request.project.id}' AND AutoresearchIssue = '10' AND AutoresearchStatus = 'completed' AND AutoresearchScore = 88`;
  await until(async () => (await temporal.workflow.count(query)).count === 1);

  const refusalOf = (workflowId, ...args) =>
    temporal.workflow.execute('IssueWorkflow', { workflowId, taskQueue: api.home.taskQueue, args }).then(
      () => 'it ran',
      (error) => error.cause.message,
    );
  const altered = { ...request, settings: { ...request.settings, gates: { test: 'true' } } };
  expect(await refusalOf(request.id)).toContain('not signed');
  expect(await refusalOf(request.id, { request })).toContain('not signed');
  expect(await refusalOf(request.id, { ...input, request: altered })).toContain('not signed');
  expect(await refusalOf(`${request.id}-copy`, input)).toContain('not signed');
  expect(await refusalOf(request.id, input)).toContain('used already');
  expect(box.calls()).toHaveLength(2);
  expect(existsSync(runFolder(api.home, request.key).work)).toBe(false);
  expect((await api.status('10')).view).toMatchObject({ status: 'completed', key: request.key });
});
