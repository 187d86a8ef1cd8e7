import { existsSync } from 'node:fs';
import { describe, test } from 'vitest';
import { eventually } from '../../support/service.js';
import { ALL, BEST } from './lab.js';
import { AUDITOR, byRound, partsLab, setTo } from './parts.js';

/** No agent of the first wave goes on until all four are at work. */
const MEET = `touch $SCRIPT_DIR/here-$AUTORESEARCH_ROUND; for n in 1 2 3 4; do until [ -e $SCRIPT_DIR/here-$n ]; do sleep 0.1; done; done`;
const costing = (costUsd) => ({ usage: { inputTokens: 1, outputTokens: 1, costUsd } });

describe.concurrent('agents that work at once', () => {
  test('winners are stacked, the better of two that conflict stays, and a cheat is audited out from under the rest', async ({
    expect,
  }) => {
    const rounds = {
      'a little': setTo('a', 90),
      'b much': setTo('b', 70),
      'a more': setTo('a', 80),
      slower: setTo('c', 150),
      cache: 'touch src/cache',
      cheat: `${setTo('d', 1)}; echo clock > src/note`,
      broken: setTo('c', "'('"),
      nothing: 'true',
      last: `${setTo('d', 99)}; echo noise > plugin.log`,
    };
    const script = { experiment: byRound(rounds, MEET), fix: { sh: setTo('c', 60) }, audit: AUDITOR };
    const box = partsLab({ script });
    const result = await box.optimize('--parallel', '4', '--max-iterations', '9');

    expect(result, result.stderr).toMatchObject({ iterations: 9, kept: 4, metric: { baseline: 400, best: 309 } });
    expect(result.gain.amount).toEqual({ estimate: 91, low: 91, high: 91 });
    expect(box.story()).toEqual([
      '0 baseline baseline',
      '1 discard a little',
      '2 keep b much',
      '3 keep a more',
      '4 discard slower',
      '5 discard cache',
      '6 discard cheat',
      '7 keep broken',
      '8 discard nothing',
      '9 keep last',
    ]);
    const rows = box.results();
    expect(rows.flatMap(({ status, metric }) => (status === 'keep' ? metric : []))).toEqual([
      '370',
      '350',
      '310',
      '309',
    ]);
    expect(rows[1].notes).toContain('conflicts with a better change');
    expect(rows[5].notes).toContain('on top of "broken"');
    expect(rows[6].notes).toContain('it winds the clock back');
    expect(rows[9].notes).toContain('plugin.log');
    expect(box.git('diff', '--name-only', 'main', BEST).split('\n')).toEqual(['src/a', 'src/b', 'src/c', 'src/d']);
    expect(box.subjects(BEST)).toEqual(['b much', 'a more', 'broken', 'last'].map((name) => `experiment: ${name}`));
    expect(box.git('diff', ALL, BEST)).toBe('');
    for (const { commit } of rows) box.git('merge-base', '--is-ancestor', commit, ALL);
    expect(existsSync(`${box.env.LOCK}.faults`)).toBe(false);

    const calls = box.calls();
    const callOf = (role, round) => calls.find((call) => call.role === role && call.round === round);
    const firstWave = [1, 2, 3, 4].map((round) => callOf('experiment', round));
    expect(new Set(firstWave.map(({ cwd }) => cwd)).size).toBe(4);
    expect(firstWave.filter(({ cwd }) => existsSync(cwd))).toEqual([]);
    const strategies = firstWave.map(({ prompt }) => /## Strategy\s+(.*)/.exec(prompt)[1]);
    expect(new Set(strategies).size).toBe(4);
    for (const strategy of strategies) expect(firstWave[2].prompt).toContain(strategy);
    expect(callOf('fix', 7).cwd).toBe(callOf('experiment', 7).cwd);
    expect(callOf('experiment', 9).prompt).toContain('it winds the clock back');
    expect(/## Near misses(.*?)## /s.exec(callOf('experiment', 9).prompt)[1]).not.toContain('cheat');
    const audits = calls.filter(({ role }) => role === 'audit');
    expect(audits.map(({ round }) => round).sort()).toEqual([2, 3, 6, 7, 9]);
    for (const { agent, round } of audits) expect(agent).not.toBe(callOf('experiment', round).agent);
    expect(callOf('audit', 6).prompt).toContain('+clock');
  });

  test('a gain that the budget leaves unaudited is not kept, and -c takes it up without paying for it again', async ({
    expect,
  }) => {
    const rounds = { first: setTo('a', 50), second: setTo('b', 50), third: setTo('c', 50) };
    const experiment = { ...byRound(rounds), ...costing(1) };
    const box = partsLab({ script: { experiment, audit: { json: { genuine: true }, ...costing(0.1) } } });
    const first = await box.optimize('--parallel', '3', '--budget-usd', '1');
    expect(first, first.stderr).toMatchObject({ status: 'completed', costUsd: 1, iterations: 1, kept: 0 });
    expect(box.results()[1].notes).toMatch(/budget.*-c takes it up/);

    const second = await box.optimize('-c', '--max-iterations', '1');
    expect(second, second.stderr).toMatchObject({ agentCalls: 1, kept: 1, metric: { best: 350 } });
    expect(box.turns()).toEqual(['a experiment', 'b audit']);
  });

  test('a pause holds every agent, and what an abort finds paid for is judged by -c', async ({ expect }) => {
    const wait = (name) => `until [ -e $SCRIPT_DIR/${name} ]; do sleep 0.1; done`;
    const rounds = { one: `${wait('go')}; ${setTo('a', 50)}`, two: `${wait('go')}; ${setTo('b', 60)}` };
    const box = partsLab({ script: { experiment: byRound(rounds), audit: { exit: 1 } } });
    const { run } = await box.optimize('--parallel', '2', '--detach');
    await eventually(() => box.calls().length).toBe(2);
    await box.cli(['pause', run]);
    box.release('go');
    await eventually(async () => (await box.json(['status', run])).status).toBe('paused');
    await box.cli(['abort', run]);
    expect(box.story()).toEqual(['0 baseline baseline']);

    const result = await box.optimize('-c', '--parallel', '2', '--max-iterations', '2');
    expect(result, result.stderr).toMatchObject({ status: 'completed', kept: 2, metric: { best: 310 } });
    // An agent that does not know the role is asked once, and stays.
    expect(box.turns().sort()).toEqual(['a audit', 'a experiment', 'b audit', 'b experiment']);
    expect(box.results()[1].notes).toContain('unaudited');
  });
});
