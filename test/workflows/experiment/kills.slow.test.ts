import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { signal } from '../../../src/system/processes.js';
import { kill, serviceFor } from '../../support/own-service.js';
import { eventually } from '../../support/service.js';
import { ALL, BEST } from './lab.js';
import { byRound, EVALUATE, partsLab, setTo } from './parts.js';

/** A command that waits to be let go, in the one run that is to be caught at this stage. */
const hold = (stage) =>
  `case " $STAGES " in *" ${stage} "*) touch "$FLAGS/${stage}.held"; until [ -e "$FLAGS/${stage}.go" ]; do sleep 0.1; done;; esac`;

/** The product runs no hooks, so its own git steps are caught by a `git` that waits after its work. */
const GIT = `#!/bin/sh
${which.sync('git')} "$@" || exit
case "$*" in *update-ref*--stdin*)
  refs=$(${which.sync('git')} for-each-ref --format='%(refname) %(subject)')
  case "$refs" in
    *"${ALL} Revert"*) ${hold('revert')}; ${hold('log')};;
    *"${BEST} experiment: also"*) ${hold('keep')};;
    */combined-*) ${hold('combine')};;
    *"experiment: "*) ${hold('commit')};;
  esac;;
esac
`;

const APART = ['propose', 'commit', 'combine', 'audit', 'keep', 'revert', 'log'];
// One measurement runs at a time, so these are caught in turn, in a run that starts last.
const IN_TURN = ['evaluate', 'guard', 'final'];

test('a kill at each stage of a wave loses no row, doubles none, reverts no revert and pays for no call twice', async (context) => {
  const service = serviceFor(context);
  const flags = join(service.root, 'flags');
  mkdirSync(flags);
  writeFileSync(join(flags, 'git'), GIT, { mode: 0o755 });
  const files = {
    'evaluate.sh': `${EVALUATE}[ $ms = 400 ] || ${hold('evaluate')}\n[ ! -e $LOCK.audited ] || ${hold('final')}\n`,
    'guard.sh': `grep -q 100 src/b || ${hold('guard')}\n`,
  };
  const keys = { Guard: '`sh guard.sh`', 'Max iterations': 3, 'Noise runs': 1, Parallel: 3 };
  const rounds = { faster: setTo('a', 50), also: setTo('b', 70), slower: `${setTo('c', 150)}; ${hold('propose')}` };
  const audit = { sh: `touch $LOCK.audited; ${hold('audit')}`, json: { genuine: true } };
  const boxes = [...APART, IN_TURN.join(' ')].map((STAGES) => {
    const env = { STAGES, FLAGS: flags, PATH: `${flags}:${process.env.PATH}` };
    return partsLab({ root: service.root, files, keys, script: { experiment: byRound(rounds), audit }, env });
  });
  const untilHeld = (stage) => eventually(() => existsSync(join(flags, `${stage}.held`))).toBe(true);
  const letGo = (stage) => writeFileSync(join(flags, `${stage}.go`), '');
  await Promise.all(APART.map((stage, index) => boxes[index].optimize('--detach').then(() => untilHeld(stage))));
  await boxes.at(-1).optimize('--detach');
  await untilHeld(IN_TURN[0]);

  // With the server frozen, this run's step does all its work and history never hears of it.
  const [server, worker] = ['server', 'worker'].map(service.living);
  signal(server, 'SIGSTOP');
  letGo('log');
  await eventually(() => boxes[APART.indexOf('log')].read('research_log.md')).toContain('slower');
  await kill(server, worker);
  for (const stage of [...APART, IN_TURN[0]]) letGo(stage);
  const ended = Promise.all(boxes.slice(0, -1).map((box) => box.optimize()));
  for (const stage of IN_TURN.slice(1)) {
    await untilHeld(stage);
    await kill(service.living('worker'));
    letGo(stage);
  }

  const results = [...(await ended), await boxes.at(-1).optimize()];
  for (const [index, box] of boxes.entries()) {
    const stage = box.env.STAGES;
    expect(results[index], stage).toMatchObject({ status: 'completed', iterations: 3, kept: 2, agentCalls: 5 });
    expect(results[index].gain, stage).toMatchObject({ baseline: 400, best: 320 });
    expect(box.calls(), stage).toHaveLength(5);
    expect(box.outcomes(), stage).toEqual(['0 baseline', '1 keep', '2 keep', '3 discard']);
    for (const log of ['research.md', 'research_log.md']) {
      expect(box.read(log).match(/faster|also|slower/g), stage).toEqual(['faster', 'also', 'slower']);
    }
    expect(box.git('log', '--first-parent', '--reverse', '--format=%s', `main..${ALL}`).split('\n'), stage).toEqual([
      'experiment: faster',
      'Merge "experiment: also"',
      'Revert "experiment: slower"',
    ]);
    expect(box.subjects(BEST), stage).toEqual(['experiment: faster', 'experiment: also']);
    expect(box.git('diff', ALL, BEST), stage).toBe('');
    expect(existsSync(`${box.env.LOCK}.faults`), stage).toBe(false);
  }
}, 300_000);
