import { test as base, expect } from 'vitest';
import { apiOf, until } from '../../support/owner.js';
import { ISSUE_FILE } from '../../support/sandbox.js';
import { PROJECT, SOLUTION, sub, THREE_REVIEWS } from '../../support/scenario.js';
import { edit } from '../record/owner.js';
import { APPROVE, ASKS, BRANCH, project, promptsOf, QUESTION, rolesOf } from './answers.js';

const test = base.concurrent;

test('a question costs one call and keeps its work, and its answer costs two more', async () => {
  const box = project({ implement: [{ ...ASKS, write: { 'src/half.js': '// half\n' } }, { write: SOLUTION }] });
  const asked = await box.start();
  expect(asked).toMatchObject({ exitCode: 3, status: 'needs_human', agentCalls: 1 });
  expect(asked.reason).toContain(QUESTION);
  expect(box.read(ISSUE_FILE)).toContain(QUESTION);
  expect(box.delivered('src/half.js')).toBe('// half');
  expect((await box.cli(['start', '10'])).stderr).toMatch(/or throw\?\s/);
  const { stdout } = await box.cli(['status', '-p', '.']);
  expect(stdout).toMatch(/^Needs you:\n {2}Issue 10, .*or throw\?\n {4}autoresearch revise 10 "<your answer>"\n/);

  const answered = await box.json(['revise', '10', 'It is negative.']);
  expect(answered).toMatchObject({ status: 'completed', agentCalls: 2, lifetime: { agentCalls: 3 } });
  expect(rolesOf(box)).toEqual(['implement', 'implement', 'review']);
  const [, writer, reviewer] = promptsOf(box);
  expect(writer).toMatch(/or throw\?\s+The owner answers:\s+```\nIt is negative\./);
  expect(reviewer).toContain('- It is negative.');
  expect(reviewer).not.toContain('3. It is negative.');
  expect(box.delivered('src/half.js')).toBe('// half');
});

test('an issue that is already fixed costs two calls, and its gates are run', async () => {
  const implement = { json: { outcome: 'already-done', summary: 'src/sub.js has it.' } };
  const box = project({ implement }, { files: { ...PROJECT, ...SOLUTION } });
  const result = await box.start();
  expect(result).toMatchObject({ exitCode: 3, agentCalls: 2, commit: null });
  expect(result.reason).toMatch(/already done.*src\/sub\.js has it/);
  expect(promptsOf(box)[1]).toMatch(/Nothing was changed[\s\S]*src\/sub\.js has it[\s\S]*test: `.*` passed/);
});

test('guidance during the first call is in all five later prompts', async (context) => {
  const box = project({ ...THREE_REVIEWS, implement: { write: SOLUTION, waitFor: 'go' } });
  const running = box.start();
  await until(() => box.calls().length === 1);
  await apiOf(box, context).steer('10', 'Keep it to one line.');
  box.release('go');
  expect(await running).toMatchObject({ status: 'completed', agentCalls: 6 });
  expect(promptsOf(box).map((prompt) => prompt.includes('- Keep it to one line.'))).toEqual([
    false,
    ...Array(5).fill(true),
  ]);
});

test('a completed run is revised and landed through the typed API, and its lifetime adds up', async (context) => {
  const usage = { costUsd: 0.25, inputTokens: 10, outputTokens: 5 };
  const json = { commit: 'calc: add sub', decisions: ['sub takes two numbers.'] };
  const box = project({ implement: { write: SOLUTION, json, usage }, review: { ...APPROVE, usage } });
  const api = apiOf(box, context);
  expect(await box.start()).toMatchObject({ status: 'completed', decisions: json.decisions });
  expect(box.read(ISSUE_FILE)).toContain('**Decision**: sub takes two numbers.');

  await api.follow((await api.revise(10, 'Also add mul.')).record);
  expect(await box.json(['status', '10'])).toMatchObject({
    ...{ status: 'completed', agentCalls: 2, costUsd: 0.25 },
    lifetime: { agentCalls: 4, costUsd: 0.75, tokens: 45 },
  });
  expect(rolesOf(box)).toEqual(['implement', 'review', 'fix', 'review']);
  expect(promptsOf(box)[3]).toContain('3. Also add mul.');
  expect(await api.diff(10)).toMatch(/\+exports\.mul[\s\S]*\+exports\.sub/);
  expect(await api.waiting()).toMatchObject([{ issue: '10', command: 'autoresearch merge 10' }]);

  const { view } = await api.follow((await api.merge(10)).record);
  expect(view).toMatchObject({ status: 'completed', merged: true, agentCalls: 0 });
  expect(box.git('log', '--format=%s', 'main')).toBe('calc: add sub\nchore: start');
  expect(box.git('rev-parse', 'main')).toBe(box.git('rev-parse', BRANCH));
  expect(box.read('src/mul.js')).toContain('a * b');
  expect(await api.waiting()).toEqual([]);
});

test('a criterion that is added during the last review is judged before anything is delivered', async () => {
  const review = [{ ...APPROVE, waitFor: 'go' }, { judge: { unmet: 'comment' } }, APPROVE];
  const box = project({ review, fix: { write: sub('the comment') } });
  const running = box.start();
  await until(() => box.calls().length === 2);
  edit(box, '- [ ] add still works', '- [ ] add still works\n- [ ] sub has a comment');
  box.release('go');
  expect(await running).toMatchObject({ status: 'completed' });
  expect(rolesOf(box)).toEqual(['implement', 'review', 'review', 'fix', 'review']);
  expect(box.delivered('src/sub.js')).toContain('the comment');
  expect(await box.json(['status', '10'])).toMatchObject({ status: 'completed' });
});
