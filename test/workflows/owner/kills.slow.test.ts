import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { kill, serviceFor } from '../../support/own-service.js';
import { until } from '../../support/owner.js';
import { PROJECT, SOLUTION } from '../../support/scenario.js';
import { edit } from '../record/owner.js';
import { APPROVE, ASKS, diamond, MUL, project, rolesOf } from './answers.js';

/** A git that, once the command which matches the file `hold-at` has run, waits for the test before it returns. */
function holdGit(box, realGit) {
  const script = `#!/bin/sh
${realGit} "$@"; code=$?
case "$*" in $(cat ${box.folder}/hold-at 2>/dev/null || echo never))
  rm ${box.folder}/hold-at; touch ${box.folder}/held; while [ -e ${box.folder}/held ]; do sleep 0.1; done;;
esac
exit $code
`;
  box.write({ '../bin/git': script });
  chmodSync(`${box.folder}/bin/git`, 0o755);
  box.env.PATH = `${box.folder}/bin:${box.env.PATH}`;
}

test('a question, a claim, a revision and an edit each survive a killed worker', async (context) => {
  const service = serviceFor(context);
  const held = (action, waitFor) => ({ ...action, waitFor });
  const make = (script, options) => project(script, { ...options, root: service.root });
  const asking = make({ implement: [held(ASKS, 'first'), held({ write: SOLUTION }, 'second')] });
  const claiming = make(
    { implement: held({ json: { outcome: 'already-done' } }, 'first'), review: held(APPROVE, 'second') },
    { files: { ...PROJECT, ...SOLUTION } },
  );
  const revised = make({ fix: held({ write: MUL }, 'first'), review: [APPROVE, held(APPROVE, 'second'), APPROVE] });
  const boxes = [asking, claiming, revised];
  const killWhen = async (calls, name) => {
    await until(() => boxes.every((box, at) => box.calls().length === calls[at]));
    await kill(service.living('worker'));
    for (const box of boxes) box.release(name);
  };
  await revised.start();
  const ends = Promise.all([
    asking.start().then(() => asking.json(['revise', '10', 'Negative.'])),
    claiming.start(),
    revised.json(['revise', '10', 'Also add mul.']),
  ]);
  await killWhen([1, 1, 3], 'first');
  await until(() => revised.calls().length === 4);
  edit(revised, 'still works', 'still works\n- [ ] a third');
  await killWhen([2, 2, 4], 'second');
  expect((await ends).map(({ status, lifetime }) => [status, lifetime.agentCalls])).toEqual([
    ['completed', 3],
    ['needs_human', 2],
    ['completed', 5],
  ]);
  expect(boxes.map((box) => box.calls().length)).toEqual([3, 2, 5]);
}, 240_000);

test('a diamond is stacked, restacked and landed once each, with the worker killed just after each kind of step', async (context) => {
  const service = serviceFor(context);
  const box = diamond({ '1/fix': { write: { 'done-1.txt': 'one\n' } } }, { root: service.root });
  holdGit(box, execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim());
  const killedAt = async (patterns, args) => {
    const ending = box.json(args);
    for (const pattern of patterns) {
      box.write({ '../hold-at': pattern });
      await until(() => existsSync(`${box.folder}/held`));
      await kill(service.living('worker'));
      rmSync(`${box.folder}/held`);
    }
    return ending;
  };
  expect(await killedAt(['*merge-base?--independent*'], ['batch'])).toMatchObject({ status: 'completed' });
  await box.json(['revise', '1', 'Spell it out.']);
  const landed = await killedAt(
    ['*--ff-only*', '*update-ref?--no-deref*', '*--ff-only*'],
    ['merge', '1', '2', '3', '4'],
  );
  expect(landed, landed.stderr).toMatchObject({ status: 'completed' });
  expect(landed.results.map(({ agentCalls }) => agentCalls)).toEqual([0, 1, 2, 2]);
  expect(rolesOf(box)).toHaveLength(8 + 2 + 5);
  expect(box.git('rev-list', '--count', 'main')).toBe('6');
  expect([box.git('status', '--short', '-uno'), box.read('done-1.txt')]).toEqual(['', 'one\n']);
}, 300_000);
