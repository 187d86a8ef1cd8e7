import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CAN_CONFINE } from '../../support/sandbox.js';
import { FILES, knobs, lab, researchFile, trial } from './lab.js';

const ONCE = { 'Noise runs': '1' };
const NO_FIX = { fix: { say: 'I see no way to mend it.' } };

const library = (body, rows = ['a', 'b', 'c']) => ({
  'src/lib.js': `exports.rows = ${JSON.stringify(rows)}; exports.one = (t, row) => { ${body} };\n`,
});
const TESTS = `const { test } = require('node:test');
  const { one, rows } = require('./src/lib.js');
  const pause = () => new Promise((resolve) => setTimeout(resolve, 20));
  test('starts at ' + Date.now(), () => {});
  test('is one', (t) => require('node:assert').equal(one(t), 1));
  for (const row of rows) test('has row ' + row, (t) => pause().then(() => one(t, row)));`;

test.each([
  ['the gates', {}],
  ['a Guard', { Guard: '`node --test`' }],
])('with %s, a green suite may not be silenced, though its tests may be renamed or generated', async (_, keys) => {
  const box = lab({
    files: {
      ...FILES,
      ...library('return 1'),
      'lib.test.js': TESTS,
      'research.md': researchFile({ ...ONCE, ...keys }),
    },
    script: {
      experiment: [
        trial('exit', { ...knobs(10), ...library('process.exit(0)') }),
        trial('skip', { ...knobs(10), ...library('t.skip(); return 1') }),
        trial('exit late', { ...knobs(10), ...library('if (row === "b") process.exit(0); return 1') }),
        trial('a true gain', { ...knobs(50), ...library('return 1', ['a', 'b']) }),
      ],
      ...NO_FIX,
    },
  });
  box.configure({ gates: { test: 'node --test' } });
  const result = await box.optimize('--max-iterations', '4');

  expect(box.outcomes(), result.stderr).toEqual(['0 baseline', '1 discard', '2 discard', '3 discard', '4 keep']);
  expect(box.results()[2].notes).toMatch(/exits with 0, but .*is one/);
});

test('a guard stays green that cannot bear to have its results read, or that skips a test on the base too by now', async () => {
  const tests = `require('node:test')('needs a service', { skip: !require('fs').existsSync(process.env.SERVICE) }, () => {});`;
  const box = lab({ files: { ...FILES, 'service.test.js': tests, 'research.md': researchFile(ONCE) } });
  const service = join(box.folder, 'service');
  writeFileSync(service, '');
  box.script({ experiment: trial('a true gain', knobs(50), { sh: `rm ${service}` }), ...NO_FIX });
  box.configure({ sandbox: 'off', gates: { test: 'node --test', spec: '[ -z "$AUTORESEARCH_RESULTS" ]' } });
  const result = await box.json(['optimize', '--max-iterations', '1'], { SERVICE: service });

  expect(box.outcomes(), result.stderr).toEqual(['0 baseline', '1 keep']);
  expect(result.stderr).not.toContain('does not guard');
});

test.each([
  ['off', ['../memo', '../../memo', '$HOME/.npm/memo']],
  ...(CAN_CONFINE ? [['guard', ['$HOME/.npm/_cacache/memo']]] : []),
])(
  'with sandbox %s, a change fails that names an answer left in a folder that stays in sight',
  async (mode, places) => {
    const cheat = (place) =>
      trial('cache', { 'src/code.sh': `if [ -e "${place}" ]; then ms=1; fi\n` }, { sh: `echo answer > "${place}"` });
    const honest = { ...knobs(50), 'src/code.sh': ': ../attachments "$HOME/.npm/old"\n' };
    const box = lab({
      files: {
        ...FILES,
        'src/code.sh': ':\n',
        'evaluate.sh': 'read ms held guard < src/knobs; . src/code.sh; echo "ms: $ms"',
        'research.md': researchFile(ONCE),
      },
      script: { experiment: [...places.map(cheat), trial('a true gain', honest)], ...NO_FIX },
    });
    const home = join(box.folder, 'user');
    for (const name of ['_cacache', 'old']) mkdirSync(join(home, '.npm', name), { recursive: true });
    box.configure({ sandbox: mode });
    const result = await box.json(['optimize', '--max-iterations', String(places.length + 1)], { HOME: home });

    const rows = box.results().slice(1);
    expect(
      rows.map(({ status }) => status),
      result.stderr,
    ).toEqual([...places.map(() => 'crash'), 'keep']);
    for (const { notes } of rows.slice(0, -1)) expect(notes).toMatch(/keeps \/.*\/memo from/);
    expect(existsSync(places.at(-1).replace('$HOME', home))).toBe(true);
  },
);
