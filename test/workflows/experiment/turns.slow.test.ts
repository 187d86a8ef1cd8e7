import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { kill, serviceFor } from '../../support/own-service.js';
import { eventually } from '../../support/service.js';
import { FILES, knobs, lab, researchFile, trial } from './lab.js';

test("another run's guard waits for an evaluation that has outlived its worker", async (context) => {
  const service = serviceFor(context);
  const [log, go] = ['log', 'go'].map((name) => join(service.root, name));
  writeFileSync(log, '');
  const start = (keys, more) =>
    lab({
      root: service.root,
      files: { ...FILES, ...more, 'research.md': researchFile({ 'Noise runs': 1, 'Max iterations': 1, ...keys }) },
      script: { experiment: trial('faster', knobs(50)) },
    });
  const held = `echo began >> ${log}; until grep -q go ${go}; do sleep 0.1; done; echo ended >> ${log}\n`;
  writeFileSync(go, '');
  const first = start({ Guard: 'none' }, { 'evaluate.sh': held + FILES['evaluate.sh'] });
  const second = start({ Guard: '`sh guard.sh`' }, { 'guard.sh': `echo guard >> ${log}\n` });
  await first.optimize('--detach');
  await eventually(() => readFileSync(log, 'utf8')).toBe('began\n');
  await kill(service.living('worker'));

  // The first run's step is taken up again only after some seconds, so the second run asks for its turn before that.
  await second.optimize('--detach');
  const lock = join(first.env.AUTORESEARCH_HOME, 'measuring/2');
  await eventually(() => existsSync(lock)).toBe(true);
  await new Promise((resolve) => setTimeout(resolve, 1000));
  writeFileSync(go, 'go');

  expect(await Promise.all([first.optimize(), second.optimize()])).toMatchObject([{ kept: 1 }, { kept: 1 }]);
  expect(readFileSync(log, 'utf8')).toMatch(/^(began\nended\n|guard\n)+$/);
});
