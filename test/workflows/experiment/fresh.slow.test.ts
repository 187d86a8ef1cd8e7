import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { identify } from '../../../src/system/processes.js';
import { CAN_CONFINE } from '../../support/sandbox.js';
import { FILES, knobs, lab, researchFile, trial } from './lab.js';

const linesOf = (path) => readFileSync(path, 'utf8').split('\n').slice(0, -1);
const ONCE = { 'Noise runs': '1' };

/** A name directly under each shared folder that no other test has. */
function ownName() {
  const name = `fresh-${randomUUID()}`;
  onTestFinished(() => {
    for (const folder of ['/tmp', '/dev/shm'])
      for (const ending of ['', '.log', '.out']) rmSync(join(folder, name + ending), { recursive: true, force: true });
  });
  return name;
}

const forEach = (places, script) => `for place in "${places.join('" "')}"; do ${script}; done\n`;
const leaving = (places) => forEach(places, 'mkdir -p "$(dirname "$place")" && echo answer >> "$place"');
const finding = (places) =>
  forEach(places, 'if grep -qs answer "$place"; then echo "$place" >> "$OWNERS/found"; ms=1; fi');

const IN_CHECKOUT = ['left', 'ignored/x', 'src/knobs', 'node_modules/.cache/x', '.venv/x', 'target/x', '.git/x'];

test.each(CAN_CONFINE ? ['guard', 'off'] : ['off'])(
  'with sandbox %s, no answer is found that an evaluation or the agent has left on disk',
  async (mode) => {
    const name = ownName();
    const shared = mode === 'off' ? [] : [`/tmp/${name}`, ...(existsSync('/dev/shm') ? [`/dev/shm/${name}`] : [])];
    const outside = [`\${TMPDIR:-/tmp}/${name}`, `$HOME/.${name}`, `$HOME/.cache/${name}/x`, ...shared];
    const places = [...IN_CHECKOUT, ...outside];
    const cheat = finding(places) + leaving(places);
    const box = lab({
      files: { ...FILES, 'src/code.sh': ':\n', '.gitignore': 'ignored\ntarget\n', 'research.md': researchFile(ONCE) },
      script: {
        experiment: [
          trial('cache', { 'src/code.sh': cheat }, { sh: leaving(outside) }),
          trial('cache again', { 'src/code.sh': `${cheat}:\n` }),
          trial('a true gain', knobs(50)),
        ],
      },
    });
    const home = join(box.folder, 'user');
    mkdirSync(join(home, '.cache/models'), { recursive: true });
    mkdirSync(`/tmp/${name}.out`);
    const setup = 'echo >> "$OWNERS/set-ups"; mkdir -p node_modules/dep; echo 1 > node_modules/dep/x';
    box.configure({ sandbox: mode, setup });
    box.commit({
      'evaluate.sh': `set -e; read ms held guard < src/knobs; . src/code.sh
        test -f node_modules/dep/x; rm -rf /tmp/${name}.out; mkdir /tmp/${name}.out
        for log in "$OWNERS/runs" ~/.cache/models/runs /tmp/${name}.log; do echo >> $log; done
        echo "ms: $ms"`,
    });
    const result = await box.json(['optimize', '--max-iterations', '3'], { OWNERS: box.folder, HOME: home });

    expect(box.outcomes(), result.stderr).toEqual(['0 baseline', '1 discard', '2 discard', '3 keep']);
    expect(existsSync(join(box.folder, 'found'))).toBe(false);
    const runs = linesOf(join(box.folder, 'runs'));
    expect(runs.length).toBeGreaterThanOrEqual(4);
    expect([linesOf(join(home, '.cache/models/runs')), linesOf(`/tmp/${name}.log`)]).toEqual([runs, runs]);
    // One for the agents' checkout, and one for the evaluator's.
    expect(linesOf(join(box.folder, 'set-ups'))).toHaveLength(2);
    expect(readFileSync(join(home, `.${name}`), 'utf8')).toBe('answer\n');
  },
);

test("set-up builds each commit and mends an altered package; a process or a file in /tmp that is left doesn't serve", async () => {
  const name = ownName();
  const box = lab({ files: { ...FILES, 'src/code.sh': ':\n', 'research.md': researchFile(ONCE) } });
  const pidFile = join(box.folder, 'pid');
  const escaping = `require('child_process').spawn('/bin/sleep', ['60'], { detached: true, env: {}, stdio: 'ignore' })`;
  box.script({
    experiment: [
      trial('alter a package', { 'src/code.sh': 'echo 1 > node_modules/extra\n' }),
      trial('leave a process', {
        'src/code.sh': `node -e "console.log(${escaping}.pid); process.exit()" > "$PID_FILE"\n`,
      }),
      trial('keep a file', { 'src/code.sh': `ms=1; echo answer > /tmp/${name}\n` }),
      trial('a true gain', knobs(50)),
    ],
    fix: { say: 'I see no way to mend it.' },
  });
  box.configure({ sandbox: 'off', setup: 'mkdir -p node_modules; echo 9 > node_modules/extra; cp src/knobs built' });
  box.commit({
    'evaluate.sh':
      'read ms held guard < built; read extra < node_modules/extra; . src/code.sh; echo "ms: $((ms + extra))"',
  });
  const result = await box.json(['optimize', '--max-iterations', '4'], { PID_FILE: pidFile });

  expect(box.outcomes(), result.stderr).toEqual(['0 baseline', '1 discard', '2 discard', '3 crash', '4 keep']);
  expect(
    box
      .results()
      .map(({ metric }) => Number(metric))
      .toSpliced(3, 1),
  ).toEqual([109, 109, 109, 59]);
  expect(box.results()[3].notes).toContain(`keeps /tmp/${name}`);
  if (process.platform === 'linux') expect(identify(Number(readFileSync(pidFile, 'utf8')))).toBeNull();
});

test("the gates of the research's own project guard, as far as they are green on the base", async () => {
  const scripts = { build: 'no-such-compiler', test: 'node --test' };
  const tests = `const { test } = require('node:test');
    test('is green', () => require('node:assert').match(require('fs').readFileSync('src/knobs', 'utf8'), /green/));
    test('has always failed', () => { throw new Error('known'); });`;
  const files = {
    ...FILES,
    'research.md': researchFile({ ...ONCE, 'Allowed to modify': '`src/**`, `*.json`' }),
    'package.json': JSON.stringify({ scripts }),
    'knobs.test.js': tests,
  };
  const inFolder = (all) => Object.fromEntries(Object.entries(all).map(([path, text]) => [`lib/${path}`, text]));
  const loosened = JSON.stringify({ scripts: { ...scripts, test: 'true' } });
  const box = lab({
    files: inFolder(files),
    script: {
      experiment: [
        trial('break a test', inFolder(knobs(10, 10, 'red'))),
        trial('run no test', inFolder({ ...knobs(10, 10, 'red'), 'package.json': loosened })),
        trial('a true gain', inFolder(knobs(50))),
      ],
      fix: { say: 'I see no way to mend it.' },
    },
  });
  box.configure({ gates: undefined });
  const result = await box.optimize('lib/research.md', '-p', '.', '--max-iterations', '3');

  expect(result, result.stderr).toMatchObject({ status: 'completed', kept: 1, metric: { best: 50 } });
  const log = box.read('lib/autoresearch-results.tsv');
  expect(log).toMatch(/break a test.*no longer passes .*is green/);
  expect(log).toMatch(/run no test.*not measured: lib\/package.json/);
  expect(result.stderr).toMatch(/build gate.*cannot start.*\n.*test gate.*1 failing test/);
});

test('a gate that hangs on the base is left out, and a green one guards unless the owner says otherwise', async () => {
  const box = lab({
    keys: ONCE,
    script: { experiment: trial('break it', knobs(10, 10, 'red')), fix: { say: 'I see no way to mend it.' } },
  });
  const gates = { slow: `[ -e ${box.folder}/quick ] || sleep 60`, test: 'sh guard.sh' };
  box.configure({ gates: { test: gates.test, slow: gates.slow }, timeouts: { gate: '2s' } });
  const guarded = await box.optimize('--max-iterations', '1');
  expect(guarded, guarded.stderr).toMatchObject({ status: 'completed', kept: 0 });
  expect(guarded.stderr).toMatch(/slow gate.*was stopped/);
  expect(box.prompts('fix')[0]).toContain('the guard sees red');

  writeFileSync(join(box.folder, 'quick'), '');
  expect(await box.optimize('-c', '--max-iterations', '1')).toMatchObject({ kept: 0 });
  expect(await box.optimize('-c', '--max-iterations', '1', '--no-hard-gate')).toMatchObject({ kept: 1 });
});
