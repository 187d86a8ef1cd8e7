import { existsSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseIssue } from '../../../src/domain/issue/parse.js';
import { identify } from '../../../src/system/processes.js';
import { hosted } from '../../adapters/platforms/github/hosted.js';
import { apiOf, until } from '../../support/owner.js';
import { sandbox } from '../../support/sandbox.js';
import { DIAMOND, PRD, piece } from './backlog.js';

const yes = () => true;

test.concurrent('an idea becomes a PRD and local issues in a repository with no commit, each once', async (context) => {
  const cycle = { json: { issues: [piece('a', { dependsOn: ['a'] })] } };
  const split = [cycle, { json: { issues: DIAMOND }, usage: { costUsd: 0.5 } }];
  const box = sandbox({ files: {}, script: { prd: { say: `Here:\n\n${PRD}`, write: { 'stray.txt': '' } }, split } });
  const client = apiOf(box, context);
  const path = '.autoresearch/prd/a-计算器.md';
  const file = join(box.dir, path);
  expect(await box.json(['prd', 'A 计算器!', '-a', 'b'])).toMatchObject({ status: 'completed', file, exitCode: 0 });
  expect(box.read(path)).toBe(PRD);
  await expect(client.prd('A 计算器', { budgetUsd: 'x' })).rejects.toThrow(/--budget-usd.*\n.*exists already/);

  const shown = await box.cli(['split', path]);
  expect(shown.exitCode).toBe(3);
  expect(shown.stdout).toContain('(4) Add cli\n    Write src/cli.js.\n    [ ] cli works\n    After: (2), (3)');
  expect(shown.stdout).toMatch(/No issue covers 1 of 4 requirements:\n {2}R4: The result.*Nothing was created.*--yes/s);
  const names = () => readdirSync(join(box.dir, '.autoresearch/issues'));
  expect(names()).toHaveLength(1);
  expect(box.calls()[2].prompt).toContain('cycle: a → a');

  const made = await box.json(['split', path, '--yes', '--label', 'tonight', '--issue-source', 'local']);
  expect(made.stderr).toContain('Next: autoresearch batch --issue-source local 11 12 13 14');
  expect(made).toMatchObject({ status: 'completed', exitCode: 0, agentCalls: 0, uncovered: [{ id: 'R4' }] });
  expect(parseIssue('14', box.read('.autoresearch/issues/issue-014-add-cli.md'))).toMatchObject({
    dependencies: ['12', '13'],
    criteria: [{ text: 'cli works' }],
    labels: ['tonight'],
  });
  renameSync(file, join(box.dir, 'moved.md'));
  const again = await client.split(join(box.dir, 'moved.md'), { confirm: yes });
  expect(again.issues).toEqual(made.issues.map((issue) => ({ ...issue, created: false })));
  expect([names().length, ...box.turns()]).toEqual([5, 'b prd', 'a split', 'a split']);
  expect([box.git('for-each-ref'), box.git('worktree', 'list').split('\n').length]).toEqual(['', 1]);
  expect(existsSync(join(box.dir, 'stray.txt'))).toBe(false);
});

test.concurrent('on GitHub, a split that breaks off makes only the rest, and an edited PRD only what is new', async (context) => {
  const spoken = piece('speak', { dependsOn: ['cli'], covers: ['R4', 'R5'] });
  const split = [{ json: { issues: DIAMOND } }, { json: { issues: [...DIAMOND, spoken] } }];
  const { box, hub } = await hosted(context, { script: { split } });
  const client = apiOf(box, context);
  const file = join(box.dir, 'prd.md');
  box.write({ 'prd.md': Buffer.from(`\ufeff${PRD.replaceAll('\n', '\r\n')}${hub.token}`, 'utf16le') });
  hub.afterWrite = () => hub.writes.length === 2 && 'lose';
  const broken = await client.split(file, { confirm: yes });
  expect([broken.status, ...broken.issues.map(({ issue }) => issue)]).toEqual(['failed', '11', null, null, null]);
  expect(JSON.stringify(box.calls())).not.toContain(hub.token);
  const both = await Promise.all([1, 2].map(() => client.split(file, { confirm: yes })));
  expect(both).toMatchObject([1, 2].map(() => ({ status: 'completed', agentCalls: 0 })));

  box.write({ 'prd.md': `${PRD}- **R5** Politely.\n` });
  expect(await client.split(file, { confirm: yes })).toMatchObject({ agentCalls: 1, uncovered: [] });
  expect(box.calls()[1].prompt).toContain('- Add sub\n  - sub works');
  expect(
    hub.issues.slice(1).map(({ number, title, body }) => [title, ...parseIssue(`${number}`, body).dependencies]),
  ).toEqual([['Add parse'], ['Add sub', '11'], ['Add mul', '11'], ['Add cli', '12', '13'], ['Add speak', '14']]);
});

test.concurrent('an aborted run leaves nothing, a budget stops one, and a file that appears is kept', async (context) => {
  const prd = [{ waitFor: 'never' }, { say: PRD, sh: 'echo mine > $SCRIPT_DIR/calc/out.md' }];
  // The agent's script plays the person who writes that file.
  const box = sandbox({ script: { prd, split: { say: 'No.', usage: { costUsd: 2 } } }, config: { sandbox: 'off' } });
  const client = apiOf(box, context);
  const out = join(box.dir, 'out.md');
  const { record } = await client.prd('A calculator', { out });
  await until(() => box.calls().length === 1);
  expect((await client.prd('A calculator', { out })).how).toBe('attached');
  expect((await client.abort(record)).view).toMatchObject({ status: 'aborted', file: null });
  expect([identify(box.calls()[0].pid), existsSync(box.calls()[0].cwd), existsSync(out)]).toEqual([null, false, false]);

  const { view } = await client.follow((await client.prd('A calculator', { out })).record);
  expect([box.read('out.md'), box.read('out-2.md')]).toEqual(['mine\n', PRD]);
  const stopped = await client.split(view.file, { budgetUsd: 1, confirm: yes });
  expect(stopped).toMatchObject({ status: 'blocked', agentCalls: 1, costUsd: 2, issues: [] });
  await expect(client.split('none.md', { labels: ['a,b'] })).rejects.toThrow(/does not exist.*\n--label cannot/);
});
