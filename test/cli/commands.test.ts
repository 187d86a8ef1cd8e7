import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { table } from '../../src/cli/render/table.js';
import { vaguenessOf } from '../../src/domain/issue/vagueness.js';
import { duration } from '../../src/domain/text/text.js';
import { readIfPresent } from '../../src/system/files.js';
import { CAN_CONFINE, sandbox } from '../support/sandbox.js';
import { SCORES, SOLUTION } from '../support/scenario.js';

test('the demo stops a shortcut that its reviewer passes, proves the real fix, and ends with its links', async () => {
  const box = sandbox();
  const { stdout, exitCode } = await box.cli(['demo'], { TMPDIR: box.folder, PASSING_SCORE: '100' });
  expect(stdout).toMatch(
    /scripted.*gates: green.*score 100, 0 findings, not passed.*, passed.*completed.*Report: file:\S*\nWeb UI: http/s,
  );
  expect(stdout).toMatch(/shortcut was stopped.*\n.*\n.*instead of satisfied: slug.test.js > keeps accented letters\n/);
  expect(stdout).toMatch(/pass on the new:\n.*> keeps accented letters\n.*> keeps several accents\n/);
  expect(stdout).not.toContain('\u001b');
  expect(exitCode).toBe(0);
  expect(readFileSync(fileURLToPath(/Report: (\S+)/.exec(stdout)[1]), 'utf8')).toMatch(
    /Keep accented letters.*no longer raises.*instead of satisfied/s,
  );
});

test('init writes a config that loads, overwrites nothing, and doctor then says what is left', async () => {
  const box = sandbox({ issue: null });
  const agents = JSON.parse(box.read('.autoresearch/config.yaml')).customAgents;
  rmSync(join(box.dir, '.autoresearch'), { recursive: true });
  box.write({ '.autoresearch/program.md': 'Mine.' });
  expect(await box.json(['init'])).toMatchObject({
    kept: ['.autoresearch/program.md'],
    written: expect.arrayContaining(['.autoresearch/issues/example.md']),
  });
  expect(box.read('.autoresearch/program.md')).toBe('Mine.');
  expect(box.read('.autoresearch/config.yaml')).toContain('\ngates:\n  test: npm test\n');
  expect(Object.keys(JSON.parse(box.read('.autoresearch/config.schema.json')).properties)).toContain('budget');

  const config = `${box.read('.autoresearch/config.yaml')}customAgents: ${JSON.stringify(agents)}\n${CAN_CONFINE ? '' : 'sandbox: off\n'}`;
  box.write({
    '.autoresearch/config.yaml': config,
    '.autoresearch/issues/issue-1-x.md': box.read('.autoresearch/issues/example.md'),
  });
  expect(await box.json(['doctor', '-a', 'a'])).toMatchObject({ ok: true, exitCode: 0 });
  const preview = await box.json(['start', '1', '-a', 'a,b', '--dry-run']);
  expect(preview).toMatchObject({
    gates: { test: 'npm test' },
    delivery: expect.stringContaining('autoresearch/issue-001'),
    warnings: [],
  });
  expect(preview.criteria).toHaveLength(3);
  expect(box.git('branch')).toBe('* main');

  box.write({ '.autoresearch/config.yaml': config.replace('npm test', 'no-such-runner'), 'index.html': '' });
  const { checks, exitCode } = await box.json(['doctor', '-a', 'nobody'], {
    AUTORESEARCH_TEMPORAL_BIN: '/no/such/temporal',
  });
  expect(checks.filter(({ state, fix }) => state === 'failed' && fix).map(({ check }) => check)).toEqual([
    'server',
    'settings',
    'gates',
  ]);
  expect(checks.map(({ check }) => check)).toContain('browser');
  expect(exitCode).toBe(1);
});

test('every command has an example in its help, and help needs no home', async () => {
  const box = sandbox();
  const env = { AUTORESEARCH_HOME: join(box.folder, 'unused') };
  const names = [...(await box.cli(['--help'], env)).stdout.split('Commands:')[1].matchAll(/^ {2}([a-z]+) /gm)].map(
    ([, name]) => name,
  );
  expect(names).toEqual(expect.arrayContaining(['start', 'batch', 'optimize', 'report', 'ui', 'init']));
  for (const name of names.filter((each) => each !== 'help' && each !== 'autoresearch')) {
    expect((await box.cli([name, '--help'], env)).stdout).toMatch(new RegExp(`Examples?:\\n.*autoresearch ${name}`));
  }
  expect(existsSync(env.AUTORESEARCH_HOME)).toBe(false);
});

test('Chinese text takes two columns in a table', () => {
  expect(
    table([
      ['导出', 'x'],
      ['csv', 'y'],
    ]),
  ).toBe('导出  x\ncsv   y');
});

test.each([
  [60, '1  Export orders as CSV  one two three four five six seven\n                         eight nine'],
  [43, '1  Export orders as CSV\n   one two three four five six seven eight\n   nine'],
])('at %i columns, a long last cell wraps in its column or below its row', (columns, shown) => {
  expect(table([['1', 'Export orders as CSV', 'one two three four five six seven eight nine']], columns)).toBe(shown);
});

test.each([
  [20, '0s'],
  [300, '0.3s'],
  [45_600, '45s'],
  [90_000, '1m 30s'],
  [5_405_000, '1h 30m'],
])('%i ms reads as %s', (ms, shown) => expect(duration(ms)).toBe(shown));

test.each([
  [[], 'no acceptance criteria'],
  [['The page looks good'], 'looks good'],
  [['界面更美观'], '美观'],
  [['Startup is faster than 200 ms', 'An empty file is refused'], undefined],
])('vagueness of %j', (texts, warning) => {
  const warnings = vaguenessOf({ body: '', criteria: texts.map((text, index) => ({ id: index + 1, text })) });
  expect(warnings).toEqual(warning ? [expect.stringContaining(warning)] : []);
});

test('status is a table of runs, with score and cost, and outlives a damaged folder', async () => {
  const box = sandbox({
    script: { implement: { write: SOLUTION }, review: { ...SCORES[88], usage: { costUsd: 0.5 } } },
  });
  const { run } = await box.start();
  const [waiting, table] = (await box.cli(['status', '-p', '.'])).stdout.split('\n\n');
  expect(waiting).toBe(
    'Needs you:\n  Issue 10, Add subtraction: completed, and not yet merged\n    autoresearch merge 10',
  );
  const [heading, ...rows] = table.split('\n');
  expect(heading.split(/ +/)).toEqual(['RUN', 'STATUS', 'SCORE', 'COST', 'WHEN', 'CHANGE', 'TITLE']);
  expect(rows.map((row) => row.split(/ {2,}/))).toEqual([
    [run, 'completed', '88', '$0.50', expect.stringMatching(/s ago$/), 'waiting', 'Add subtraction'],
  ]);

  const runs = join(box.env.AUTORESEARCH_HOME, 'runs');
  const key = readdirSync(runs).find((each) => readIfPresent(join(runs, each, 'end.json'))?.includes(run));
  const file = join(runs, key, 'execution.json');
  const whole = readFileSync(file);
  onTestFinished(() => writeFileSync(file, whole));
  writeFileSync(file, '{');
  expect(await box.cli(['status', '-p', '.'])).toMatchObject({ exitCode: 0, stdout: expect.stringContaining(run) });
});

test('an error cannot drive the terminal', async () => {
  const { stderr } = await sandbox().cli(['status', '10', '-p', 'ty\u001b[2Jpo']);
  expect(stderr).toContain('typo does not exist');
});

test('a dry run removes no schedule', async () => {
  expect(await sandbox().cli(['batch', '--unschedule', 'nightly', '--dry-run'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("cannot be used with option '--dry-run'"),
  });
});

test("report never falls back on another project's run, and a mistyped -p is named", async () => {
  const [other, box] = [sandbox(), sandbox()];
  const { run } = await other.start();
  expect(await box.cli(['report', '--latest'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(`no run in ${box.dir}`),
  });
  expect((await box.cli(['status', '10', '-p', 'typo'])).stderr).toContain('typo does not exist');
  expect((await box.cli(['abort', run])).stderr).toContain('has ended already');
});
