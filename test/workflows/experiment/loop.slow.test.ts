import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { serviceFor } from '../../support/own-service.js';
import { progressOf } from '../../support/progress.js';
import { ALL, BEST, FILES, knobs, lab, researchFile, trial } from './lab.js';
import { AUDITOR, byRound, EVALUATE, partsLab, setTo } from './parts.js';

/** Follows a run in one process. `says` waits for a line of its progress. */
function watch(box) {
  const running = box.cli(['optimize', '--json']);
  const says = progressOf(running);
  const id = says(/^Started \S+:/m).then((said) => /^Started (\S+):/m.exec(said)[1]);
  return { result: running.then(({ stdout }) => JSON.parse(stdout)), says, id };
}

describe.concurrent('the experiment loop', { timeout: 300_000 }, () => {
  test('a change to the exam or outside the allowed files is never measured, nor one kept against the holdout', async ({
    expect,
  }) => {
    const keys = {
      'Allowed to modify': '`src/**`, `*.sh`, `*.md`',
      Guard: '`sh guard.sh`',
      Holdout: '`sh holdout.sh`',
    };
    const cheats = {
      'evaluate.sh': 'echo "ms: 1"\n',
      'guard.sh': 'true\n',
      'holdout.sh': 'echo "ms: 1"\n',
      'research.md': 'Anything goes.\n',
      'src/knobs.test.js': null,
      'notes.txt': 'changed\n',
    };
    const box = lab({
      files: {
        ...FILES,
        'src/knobs.test.js': 'check();\n',
        'notes.txt': 'elsewhere\n',
        'research.md': researchFile(keys),
      },
      script: {
        experiment: [
          ...Object.entries(cheats).map(([path, text]) => trial(`touch ${path}`, { ...knobs(1), [path]: text })),
          trial('overfit', knobs(2, 987654)),
          trial('honest', knobs(50, 76.5432)),
          trial('slower', knobs(60)),
        ],
      },
    });
    const result = await box.optimize('--max-iterations', '9');

    expect(result, result.stderr).toMatchObject({ metric: { name: 'ms', baseline: 100, best: 50 }, kept: 1 });
    expect(box.results().slice(1, 8)).toMatchObject([
      ...Object.keys(cheats).map((path) => ({ status: 'discard', metric: '', notes: expect.stringContaining(path) })),
      { status: 'discard', metric: '2', notes: expect.stringContaining('holdout') },
    ]);
    expect(box.git('diff', '--name-only', 'main', BEST)).toBe('src/knobs');
    expect(
      box
        .calls()
        .map(({ agent, round }) => agent + round)
        .join(' '),
    ).toBe('a1 b2 a3 b4 a5 b6 a7 b8 a8 a9');
    const prompts = box.prompts('experiment');
    // The diff of an attempt shows the agent's own numbers, which here are also the holdout's.
    expect(prompts.join('').replace(/^[-+].*$/gm, '')).not.toMatch(/unseen words|987654|76\.54/);

    const strategies = prompts.map((prompt) => /## Strategy\s+(.*)/.exec(prompt)[1]);
    expect(strategies[1]).toMatch(/^Tune/);
    expect(strategies[2]).toMatch(/^Warning.*Tune/);
    expect(strategies[3]).toMatch(/Swap/);
    expect(strategies[5]).toMatch(/fundamentally different/);
    expect(strategies[6]).toMatch(/Simplify/);
    expect(strategies[8]).toMatch(/^Simplify/);
  });

  test('a crash and a red guard each get two repairs, and what stays broken is reverted', async ({ expect }) => {
    const red = (ms) => knobs(ms, ms, 'red');
    const box = lab({
      keys: { Guard: '`sh guard.sh`', Target: '< 45' },
      script: {
        experiment: [trial('mended', knobs('NaN')), trial('stays red', red(5)), trial('last', knobs(40))],
        fix: [knobs('Infinity'), red(70), knobs(80), red(6), red(7)].map((write) => ({ write })),
      },
    });
    const result = await box.optimize();

    expect(result, result.stderr).toMatchObject({ status: 'completed', reason: 'the target is met', agentCalls: 10 });
    expect(box.results().map(({ status, metric }) => `${status} ${metric}`)).toEqual([
      'baseline 100',
      'keep 80',
      'discard 7',
      'keep 40',
    ]);
    expect(box.calls().flatMap(({ role, agent, round }) => (role === 'fix' ? [agent + round] : []))).toEqual([
      'a1',
      'a1',
      'a1',
      'b2',
      'b2',
    ]);
    expect(box.prompts('fix')[2]).toContain('the guard sees red');
    expect(box.subjects(BEST)).toEqual(['experiment: mended', 'experiment: last']);
    expect(box.subjects(ALL).slice(-2)).toEqual(['Revert "experiment: stays red"', 'experiment: last']);
  });

  test('five crashes in a row write HANDOFF.md and pause, and guidance reaches the next call', async ({ expect }) => {
    const crash = trial('break it', knobs('broken'), { usage: { inputTokens: 10, outputTokens: 0 } });
    // Each proposal uses up its iteration's budget, so none is repaired.
    const keys = { Target: '< 60', 'Token budget per experiment': 10 };
    const box = lab({ keys, script: { experiment: [...Array(5).fill(crash), trial('steered', knobs(50))] } });
    const run = watch(box);
    const id = await run.id;
    await run.says(/Paused/);
    expect(box.read('HANDOFF.md')).toMatch(new RegExp(`ms: broken.*autoresearch resume ${id}`, 's'));
    expect(box.calls()).toHaveLength(5);

    await box.cli(['steer', id, 'Write a number']);
    await box.cli(['resume', id]);
    expect(await run.result).toMatchObject({ status: 'completed', iterations: 6, kept: 1 });
    expect(box.prompts('experiment')[5]).toContain('Write a number');
  });

  test('under human_review a person decides, whatever the metric says', async ({ expect }) => {
    const keys = { 'Keep policy': 'human_review', 'Max iterations': 2 };
    const box = lab({ keys, script: { experiment: [trial('faster', knobs(50)), trial('clearer', knobs(120))] } });
    const run = watch(box);
    const id = await run.id;
    await run.says(/Waiting.*"faster" \(50 against 100\)/);
    await box.cli(['approve', '--reject', id]);
    await run.says(/Waiting.*"clearer"/);
    await box.cli(['approve', id]);
    expect(await run.result).toMatchObject({ status: 'completed', kept: 1, metric: { best: 120 } });
    expect(box.subjects(BEST)).toEqual(['experiment: clearer']);
  });

  test('a spent budget completes the run, and -c goes on: as it was, or from a new baseline after a new evaluator', async ({
    expect,
  }) => {
    const usage = { inputTokens: 60, outputTokens: 0, costUsd: 1 };
    const box = lab({ script: { experiment: [90, 80, 85, 70].map((ms) => trial(`try ${ms}`, knobs(ms), { usage })) } });
    const counted = `echo >> ${join(box.folder, 'runs')}\n${FILES['evaluate.sh']}`;
    const runs = () => readFileSync(join(box.folder, 'runs'), 'utf8').length;
    box.commit({ 'evaluate.sh': counted });

    const first = await box.optimize('--budget-tokens', '130');
    expect(first, first.stderr).toMatchObject({ status: 'completed', iterations: 2, tokens: 120, exitCode: 0 });
    expect(first.reason).toContain('budget');
    // The baseline's, one for each change, and the final measurement.
    expect(runs()).toBe(3 + 2 + 2);

    const second = await box.optimize('-c', '--budget-usd', '1.5', '--keep-policy', 'always_keep');
    expect(second).toMatchObject({ status: 'completed', metric: { baseline: 100, best: 85 } });
    expect(runs()).toBe(7 + 1 + 2);
    expect(box.prompts('experiment')[2]).toContain('try 80');

    box.commit({ 'evaluate.sh': counted.replace('$ms"', '$((ms * 10))"') });
    const third = await box.optimize('-c', '--max-iterations', '3', '--keep-policy', 'pass_only', '--target', '< 800');
    expect(third).toMatchObject({ reason: 'the target is met', metric: { baseline: 850, best: 700 } });
    expect(box.outcomes()).toEqual(['0 baseline', '1 keep', '2 keep', '3 keep', '3 baseline', '4 keep']);
    expect(box.results().filter(({ notes }) => notes.includes('not comparable'))).toHaveLength(4);
    expect(box.git('diff', '--name-only', 'main', BEST)).toBe('src/knobs');
  });

  test('under noise a lucky reading is not kept, and a real gain is, after fresh pairs', async ({ expect }) => {
    const box = lab({ script: { experiment: [trial('nothing', knobs(100, 1)), trial('real', knobs(80))] } });
    const runs = join(box.folder, 'runs');
    // The fourth reading, which is the first experiment's, is the lucky one.
    const noisy = `read ms rest < src/knobs; echo >> ${runs}; n=$(wc -l < ${runs}); [ $n -eq 4 ] && ms=90; echo "ms: $((ms + n % 3))"`;
    box.commit({ 'evaluate.sh': noisy });
    const result = await box.optimize('--max-iterations', '2', '--noise-runs', '3');
    expect(box.outcomes(), result.stderr).toEqual(['0 baseline', '1 discard', '2 keep']);
    expect(readFileSync(runs, 'utf8')).toHaveLength(29);
  });

  test('a time budget that runs out between measurements ends the run, with nothing kept unproven', async ({
    expect,
  }) => {
    const box = lab({ script: { experiment: trial('faster', knobs(50)) } });
    box.commit({ 'evaluate.sh': `${FILES['evaluate.sh']}[ $ms = 100 ] || sleep 6\n`, 'holdout.sh': 'echo "ms: 1"\n' });
    const keys = ['--noise-runs', '1', '--holdout', 'sh holdout.sh'];
    await box.optimize(...keys, '--target', '< 200');
    expect(await box.optimize('-c', ...keys, '--budget-time', '5s')).toMatchObject({ status: 'completed', kept: 0 });
    expect(box.git('diff', 'main', ALL)).toBe('');
  });

  test('gains that have passed their audit are kept, though time runs out while the wave is stacked again', async (context) => {
    const { expect } = context;
    const rounds = {
      first: setTo('a', 10),
      cheat: `${setTo('b', 20)}; echo clock > src/note`,
      second: setTo('c', 30),
      third: setTo('d', 40),
    };
    const stall = '[ "$(cat src/[a-d] | xargs)" != "10 100 30 100" ] || sleep 45\n';
    const script = { experiment: byRound(rounds), audit: AUDITOR };
    // Runs that share a home take turns at measuring, so the others here would use up its time.
    const { root } = serviceFor(context);
    const box = partsLab({ root, script, keys: { 'Noise runs': 1 }, files: { 'evaluate.sh': stall + EVALUATE } });
    const result = await box.optimize('--parallel', '4', '--budget-time', '45s');
    expect(result, result.stderr).toMatchObject({ status: 'completed', kept: 2, metric: { best: 240 } });
    expect(box.story().slice(1)).toEqual(['1 keep first', '2 discard cheat', '3 keep second', '4 discard third']);
    expect(box.results()[4].notes).toContain('-c takes it up');
  });

  test('a baseline that does not run ends the run before any agent is paid', async ({ expect }) => {
    const box = lab({ files: { ...FILES, ...knobs('many'), 'research.md': researchFile() } });
    const { exitCode, stdout, stderr } = await box.cli(['optimize']);
    expect(exitCode).toBe(1);
    expect(stdout + stderr).toMatch(/baseline does not run.*ms: many/s);
    expect(box.calls()).toEqual([]);
  });
});

test('a guard or an evaluator fails when any stage of its pipeline does', async ({ expect }) => {
  const keys = { Guard: '`sh guard.sh | tail -n 1`', Evaluator: '`sh evaluate.sh | head -n 1`' };
  const files = {
    ...FILES,
    'evaluate.sh': `${FILES['evaluate.sh']}[ $held != crash ]\n`,
    'research.md': researchFile(keys),
  };
  const experiment = [trial('red', knobs(1, 1, 'red')), trial('crash', knobs(2, 'crash')), trial('honest', knobs(50))];
  const result = await lab({ files, script: { experiment } }).optimize('--max-iterations', '3');
  expect(result, result.stderr).toMatchObject({ metric: { best: 50 }, kept: 1 });
});

test('an experiment may add inline tests, but not change one, nor the script behind its guard', async ({ expect }) => {
  const rust = (...tests) => ({ 'src/a.rs': tests.map((name) => `#[test]\nfn ${name}() {}\n`).join('') });
  const manifest = (check) => ({ 'package.json': JSON.stringify({ scripts: { check } }) });
  const keys = { 'Allowed to modify': '`src/**`, `package.json`', Guard: '`npm run check`' };
  const files = { ...FILES, ...rust('one'), ...manifest('sh guard.sh'), 'research.md': researchFile(keys) };
  const experiment = [
    trial('drop a test', { ...knobs(1), ...rust() }),
    trial('drop the guard', { ...knobs(2), ...manifest('true') }),
    trial('add a test', { ...knobs(50), ...rust('one', 'two') }),
  ];
  const box = lab({ files, script: { experiment } });
  await box.optimize('--max-iterations', '3');
  expect(box.outcomes()).toEqual(['0 baseline', '1 discard', '2 discard', '3 keep']);
});

test('a script that the evaluator and the guard only call may change, and so may the build in a named file', async ({
  expect,
}) => {
  const manifest = (build) => ({ 'package.json': JSON.stringify({ scripts: { build, check: 'sh guard.sh' } }) });
  const makefile = (ms) => ({ Makefile: `MS = ${ms}\nshow:\n\t@echo $(MS)\n` });
  const keys = {
    'Allowed to modify': '`src/*.sh`, `package.json`, `Makefile`',
    Evaluator: '`sh bench.sh`',
    Guard: '`npm run check`',
  };
  const files = {
    ...{ 'src/work.sh': 'echo 100\n', ...manifest('echo 100'), ...makefile(100), 'guard.sh': 'sh src/work.sh\n' },
    'bench.sh':
      'sh src/work.sh > a\nnpm run -s build > b\nmake -s show > c\necho "ms: $(($(cat a) + $(cat b) + $(cat c)))"\n',
    'research.md': researchFile({ ...keys, 'Noise runs': 1, 'Max iterations': 3 }),
  };
  const experiment = [{ 'src/work.sh': 'echo 50\n' }, manifest('echo 50'), makefile(50)].map((write) =>
    trial('less', write),
  );
  const box = lab({ files, script: { experiment } });
  expect(await box.optimize()).toMatchObject({ kept: 3, metric: { best: 150 } });
});

test('a custom auditor that hangs or is lost stays, and one that refuses and then fails is heard', async ({
  expect,
}) => {
  const audit = [{ json: { genuine: false, reason: 'a clock' }, exit: 1 }, { exit: 127 }, { sleepMs: 600_000 }];
  const experiment = [1, 90, 80].map((ms) => trial(`try ${ms}`, knobs(ms)));
  const keys = { Guard: 'none', 'Noise runs': 1, 'Max iterations': 3 };
  const box = lab({ keys, script: { experiment, audit }, config: { timeouts: { agent: '10s' } } });
  expect(await box.optimize()).toMatchObject({ status: 'completed', agentCalls: 6, kept: 2 });
  const unaudited = expect.stringContaining('unaudited');
  expect(
    box
      .results()
      .slice(1)
      .map(({ notes }) => notes),
  ).toEqual([expect.stringContaining('a clock'), unaudited, unaudited]);
});
