import { Writable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import stringWidth from 'string-width';
import { test } from 'vitest';
import { followLive } from '../../src/cli/live/index.js';
import { apiOf, until } from '../support/owner.js';
import { sandbox } from '../support/sandbox.js';
import { BROKEN, finding, reviewOf, SCORES, SOLUTION } from '../support/scenario.js';
import { backlog, independent, OWN_FILE, PASS } from '../workflows/batch/backlog.js';

const COLUMNS = 60;

function watch(api, record) {
  const written = [];
  const write = (chunk, _, done) => {
    written.push(String(chunk));
    done();
  };
  const terminal = Object.assign(new Writable({ write }), { isTTY: true, columns: COLUMNS, rows: 40 });
  const shown = () => written.map(stripVTControlCharacters).join('\n');
  return {
    ended: followLive(api, record, terminal),
    written,
    shown,
    shows: (text) => until(() => shown().includes(text)),
  };
}

test.concurrent("the live view shows an issue's step, gates and scores within the terminal's width", async (context) => {
  const { expect } = context;
  const problem = `\u001b]0;taken\u0007${'没有处理负数的情况'.repeat(6)}`;
  const script = {
    implement: { write: BROKEN },
    fix: [
      { write: SOLUTION, waitFor: 'mend' },
      { write: { 'more.txt': '' }, waitFor: 'go' },
    ],
    review: [reviewOf([finding('correctness', 'serious', problem)]), SCORES[88]],
  };
  const box = sandbox({ script });
  const api = apiOf(box, context);
  const { ended, written, shown, shows } = watch(api, (await api.start(10)).record);

  await shows('✗ test');
  await shows('round 2 · b · fix');
  box.release('mend');
  await shows('✓ test · score 79');
  box.release('go');
  expect((await ended).view.status).toBe('completed');
  expect(shown()).toContain('没有处理负数的情况');
  expect(written.join('')).not.toContain('\u001b]');
  expect(
    Math.max(
      ...shown()
        .split('\n')
        .map((line) => stringWidth(line)),
    ),
  ).toBeLessThan(COLUMNS);
});

test.concurrent("a batch's spend includes its running issues, in the live view and in status", async (context) => {
  const { expect } = context;
  const script = { implement: { ...OWN_FILE, usage: { costUsd: 2 } }, '2/review': { ...PASS, waitFor: 'go' } };
  const box = backlog(independent(2), { script });
  const api = apiOf(box, context);
  const { record } = await api.batch();
  const { ended, shown, shows } = watch(api, record);

  await shows('1 of 2 ended, 1 running');
  await shows('4 agent calls, $4.00');
  expect(shown()).toMatch(/2 +Part 2 +- +\$2\.00 +round/);
  const spent = { agentCalls: 4, costUsd: 4 };
  expect((await api.status(record)).view).toMatchObject(spent);
  expect((await api.list()).find(({ view }) => view.kind === 'batch').view).toMatchObject(spent);
  box.release('go');
  expect((await ended).view).toMatchObject(spent);
});
