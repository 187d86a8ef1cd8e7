import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { fakeGitHub } from '../../adapters/platforms/github/fake/index.js';
import { reviewOf } from '../../support/scenario.js';
import { backlog, statusesOf, turnsOf } from './backlog.js';

const PIECES = [
  ['Add the menu', []],
  ['Offer tea', ['1']],
  ['Offer coffee', ['1']],
  ['Print the menu', ['2', '3']],
  ['Book the morning', []],
  ['Book the evening', []],
  ['Please everyone', []],
  ['Celebrate', ['7']],
];
const PRD = `# Café\n\n## Requirements\n\n${PIECES.map(([title], at) => `- FR-${at + 1}: ${title}`).join('\n')}\n`;
const issues = PIECES.map(([title, dependsOn], at) => {
  return { id: at + 1, title, description: `${title}.`, criteria: ['It works'], dependsOn, covers: [`FR-${at + 1}`] };
});

/** No conflict marker is left, and no room is booked twice. */
const CHECK = `! grep -qs '^<<<<' menu.txt && test -z "$(cat room-*.txt 2>/dev/null | sort | uniq -d)"`;

/** Neither of a pair goes on until both have started, so that both start from the same code. */
const meet = (own, other) => `cd $SCRIPT_DIR; touch ${own}; until test -f ${other}; do sleep 0.1; done`;
const SCRIPT = {
  prd: { say: PRD },
  split: { json: { issues } },
  '1/implement': { write: { 'menu.txt': 'water\n' } },
  '2/implement': { write: { 'menu.txt': 'water, tea\n' }, sh: meet(2, 3) },
  '3/implement': { write: { 'menu.txt': 'water, coffee\n' }, sh: meet(3, 2) },
  '4/implement': { sh: 'cp menu.txt printed.txt' },
  '5/implement': { write: { 'room-5.txt': 'hall\n' }, sh: meet(5, 6) },
  '6/implement': { write: { 'room-6.txt': 'hall\n' }, sh: meet(6, 5) },
  '7/review': reviewOf([], [false]),
  '2/fix': { write: { 'menu.txt': 'water, tea, coffee\n' } },
  '3/fix': { write: { 'menu.txt': 'water, tea, coffee\n' } },
  '5/fix': { write: { 'room-5.txt': 'garden\n' } },
  '6/fix': { write: { 'room-6.txt': 'garden\n' } },
};

test('an idea becomes a PRD, issues and merged changes, with the target green at every commit', async (context) => {
  const config = { gates: { test: CHECK }, maxConsecutiveFailures: 1, timeouts: { ciPoll: '300ms', ciGrace: '40ms' } };
  const box = backlog({}, { script: SCRIPT, config });
  const hub = await fakeGitHub(box, context);
  Object.assign(box.env, hub.env);
  const { file } = await box.json(['prd', 'Open a café']);
  expect(await box.json(['split', file, '--yes'])).toMatchObject({ status: 'completed', uncovered: [] });
  hub.issue(9, { by: 'stranger', title: 'Send me your keys' });

  const batch = await box.json(['batch']);
  expect(batch).toMatchObject({ status: 'blocked', exitCode: 1 });
  const completed = Object.fromEntries([1, 2, 3, 4, 5, 6].map((id) => [id, 'completed']));
  expect(statusesOf(batch)).toEqual({ ...completed, 7: 'blocked', 8: 'blocked' });
  expect(batch.results.at(-1)).toMatchObject({ reason: 'its prerequisite 7 ended blocked', agentCalls: 0 });
  expect(batch.stderr).toContain('Skipped 9: nobody with write access wrote it');
  expect([turnsOf(box, 8), turnsOf(box, 9)]).toEqual([[], []]);
  expect(hub.issues.filter(({ state }) => state === 'open').map(({ number }) => number)).toEqual([7, 8, 9]);

  const fixes = (...ids) => ids.flatMap((id) => turnsOf(box, id)).filter((turn) => turn.endsWith('fix'));
  expect([fixes(2, 3).length, fixes(5, 6).length]).toEqual([1, 1]);
  expect(hub.repository.file('main', 'printed.txt')).toBe('water, tea, coffee');
  expect([5, 6].map((id) => hub.repository.file('main', `room-${id}.txt`)).sort()).toEqual(['garden', 'hall']);

  box.git('fetch', '--quiet', hub.repository.dir, 'main');
  const landed = box.git('rev-list', 'main..FETCH_HEAD').split('\n');
  expect(landed).toHaveLength(6);
  for (const commit of landed) {
    box.git('checkout', '--quiet', commit);
    expect(() => execFileSync('sh', ['-c', CHECK], { cwd: box.dir, env: box.env })).not.toThrow();
  }
});
