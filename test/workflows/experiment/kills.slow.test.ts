import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { signal } from '../../../src/system/processes.js';
import { kill, serviceFor } from '../../support/own-service.js';
import { eventually } from '../../support/service.js';
import { ALL, BEST, FILES, knobs, lab, researchFile, trial } from './lab.js';

/** A command that waits to be let go, in the one run that is to be caught at this stage. */
const hold = (stage) =>
  `if [ "$STAGE" = ${stage} ]; then touch "$FLAGS/$STAGE.held"; until [ -e "$FLAGS/$STAGE.go" ]; do sleep 0.1; done; fi`;

/** The product runs no hooks, so its own git steps are caught by a `git` that waits after its work. */
const GIT = `#!/bin/sh
${which.sync('git')} "$@" || exit
case "$*" in *update-ref*--stdin*)
  case "$(${which.sync('git')} log -1 --format=%s ${ALL} 2>/dev/null)" in
    experiment*) ${hold('commit')};;
    Revert*) ${hold('revert')}; ${hold('log')};;
  esac;;
esac
`;

// One measurement runs at a time, so the run that is held in its evaluator starts last.
const STAGES = ['propose', 'commit', 'guard', 'revert', 'log', 'evaluate'];

test('a kill at each stage loses no row, doubles none, reverts no revert and pays for no call twice', async (context) => {
  const service = serviceFor(context);
  const flags = join(service.root, 'flags');
  mkdirSync(flags);
  writeFileSync(join(flags, 'git'), GIT, { mode: 0o755 });
  const files = {
    ...FILES,
    'evaluate.sh': `${FILES['evaluate.sh']}[ $ms = 100 ] || ${hold('evaluate')}\n`,
    'guard.sh': `grep -q 100 src/knobs || ${hold('guard')}\n`,
    'research.md': researchFile({ Guard: '`sh guard.sh`', 'Max iterations': 2, 'Noise runs': 1 }),
  };
  const script = { experiment: [trial('faster', knobs(50), { sh: hold('propose') }), trial('slower', knobs(70))] };
  const boxes = STAGES.map((STAGE) =>
    lab({ root: service.root, files, script, env: { STAGE, FLAGS: flags, PATH: `${flags}:${process.env.PATH}` } }),
  );
  const startAndHold = async (box) => {
    await box.optimize('--detach');
    await eventually(() => existsSync(join(flags, `${box.env.STAGE}.held`))).toBe(true);
  };
  await Promise.all(boxes.slice(0, -1).map(startAndHold));
  await startAndHold(boxes.at(-1));

  // With the server frozen, this run's step does all its work and history never hears of it.
  const [server, worker] = ['server', 'worker'].map(service.living);
  signal(server, 'SIGSTOP');
  writeFileSync(join(flags, 'log.go'), '');
  await eventually(() => boxes[STAGES.indexOf('log')].read('research_log.md')).toContain('slower');
  await kill(server, worker);
  for (const stage of STAGES) writeFileSync(join(flags, `${stage}.go`), '');

  const results = await Promise.all(boxes.map((box) => box.optimize()));
  for (const [index, box] of boxes.entries()) {
    const stage = STAGES[index];
    expect(results[index], stage).toMatchObject({ status: 'completed', iterations: 2, kept: 1, agentCalls: 2 });
    expect(box.calls(), stage).toHaveLength(2);
    expect(box.outcomes(), stage).toEqual(['0 baseline', '1 keep', '2 discard']);
    for (const log of ['research.md', 'research_log.md']) {
      expect(box.read(log).match(/faster|slower/g), stage).toEqual(['faster', 'slower']);
    }
    expect(box.subjects(ALL), stage).toEqual([
      'experiment: faster',
      'experiment: slower',
      'Revert "experiment: slower"',
    ]);
    expect(box.subjects(BEST), stage).toEqual(['experiment: faster']);
    expect(box.git('diff', ALL, BEST), stage).toBe('');
  }
}, 300_000);
