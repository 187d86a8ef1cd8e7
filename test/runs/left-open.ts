// Runs for an older release to leave open. Each gets that far, and returns what must come of it under this build.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { PASSING } from '../adapters/platforms/github/fake/index.js';
import { hosted } from '../adapters/platforms/github/hosted.js';
import { until } from '../support/owner.js';
import { sandbox } from '../support/sandbox.js';
import { HAPPY, SCORES, SOLUTION, sub } from '../support/scenario.js';
import { backlog, OWN_FILE, statusesOf, turnsOf } from '../workflows/batch/backlog.js';
import { SEARCH, searched } from '../workflows/experiment/holdout.js';
import { BEST, FILES, knobs, lab, researchFile, trial } from '../workflows/experiment/lab.js';
import { PRD } from '../workflows/prd/backlog.js';
import { expire } from '../workflows/record/owner.js';

const PENDING = { runs: [{ name: 'build', status: 'in_progress', conclusion: null }] };
const usage = { costUsd: 1 };
const called = (box, times) => until(() => box.calls().length >= times);

export const LEFT_OPEN = {
  async 'a call that writes is in flight'({ root, old, ended }) {
    const subtasks = ['First', 'Second', 'Third'].map((title) => ({ title, description: title }));
    const implement = [{ write: SOLUTION }, { write: { 'second.txt': '' }, waitFor: 'go' }, { write: sub('third') }];
    const script = { ...HAPPY, plan: { json: { subtasks } }, implement: implement.map((each) => ({ ...each, usage })) };
    const box = sandbox({ root, script, config: { plan: 'always' } });
    const { run } = await old(box, 'start', '10', '--detach');
    await called(box, 3);
    await old(box, 'steer', run, 'Keep it short.');
    return async () => {
      box.release('go');
      expect(await ended(run)).toMatchObject({ status: 'completed', agentCalls: 5, costUsd: 3, rounds: 2 });
      expect(box.turns()).toEqual(['a plan', 'a implement', 'a implement', 'a implement', 'b review']);
      expect(box.calls().map(({ prompt }) => prompt.includes('Keep it short.'))).toEqual([
        false,
        false,
        false,
        true,
        true,
      ]);
      expect([box.delivered('second.txt'), box.delivered('src/sub.js')]).toEqual([
        '',
        sub('third')['src/sub.js'].trim(),
      ]);
      const { stdout } = await box.cli(['logs', '10']);
      expect(stdout).toMatch(/planning · a · plan.*round 2 · b · review/s);
    };
  },

  async 'an agent has edited and staged in its linked worktree'({ root, old, view, ended }) {
    const sh = `echo kept > a.local; git add -f a.local; touch $SCRIPT_DIR/staged
      until [ -e $SCRIPT_DIR/go ]; do sleep 1; done; set -e
      git diff --cached --name-only | grep -q a.local; git tag by-agent; git config agent.was here; echo late > late.txt`;
    const box = sandbox({ root, script: { ...HAPPY, implement: { write: SOLUTION, sh } } });
    const worktrees = () => box.git('worktree', 'list').split('\n').length - 1;
    const { run } = await old(box, 'start', '10', '--detach');
    await until(() => existsSync(join(box.folder, 'staged')));
    expect(worktrees()).toBeGreaterThan(0);
    return async () => {
      await until(() => worktrees() === 0);
      expect((await view(run)).status).toBe('running');
      box.release('go');
      expect(await ended(run)).toMatchObject({ status: 'completed', agentCalls: 2 });
      expect(['a.local', 'late.txt'].map((path) => box.delivered(path))).toEqual(['kept', 'late']);
      expect(box.git('tag') + box.read('.git/config')).not.toContain('agent');
    };
  },

  async 'a fix follows its review'({ root, old, ended }) {
    const script = { ...HAPPY, review: [SCORES[72], SCORES[100]], fix: { write: sub('fixed'), waitFor: 'go' } };
    const box = sandbox({ root, script });
    const { run } = await old(box, 'start', '10', '--detach');
    await called(box, 3);
    return async () => {
      box.release('go');
      expect(await ended(run)).toMatchObject({ status: 'completed', agentCalls: 4, rounds: 3 });
      expect(box.turns()).toEqual(['a implement', 'b review', 'b fix', 'c review']);
      expect(box.delivered('src/sub.js')).toContain('fixed');
    };
  },

  async 'a gate is running'({ root, old, ended }) {
    const box = sandbox({ root });
    const [first, go] = ['first', 'go'].map((name) => join(box.folder, name));
    // Its first run never ends, and would hold the checkout.
    box.configure({
      gates: { test: `[ -e ${first} ] || { echo $$ > ${first}; sleep 999; }; until [ -e ${go} ]; do sleep 1; done` },
    });
    const { run } = await old(box, 'start', '10', '--detach');
    await until(() => existsSync(first));
    return async () => {
      await until(() => !existsSync(`/proc/${readFileSync(first, 'utf8').trim()}/cwd`));
      box.release('go');
      expect(await ended(run)).toMatchObject({ status: 'completed', agentCalls: 2, rounds: 2 });
      expect(box.turns()).toEqual(['a implement', 'b review']);
    };
  },

  async 'it is paused'({ root, old, view, ended }) {
    const review = [{ ...SCORES[72], waitFor: 'go' }, SCORES[100]];
    const box = sandbox({ root, script: { ...HAPPY, review, fix: { write: sub('fixed') } } });
    const { run } = await old(box, 'start', '10', '--detach');
    await called(box, 2);
    await old(box, 'pause', run);
    box.release('go');
    await until(async () => (await view(run)).status === 'paused');
    return async () => {
      await until(async () => (await box.cli(['logs', '10'])).stdout.match(/Paused/g).length > 1);
      expect([(await view(run)).status, box.calls().length]).toEqual(['paused', 2]);
      await box.cli(['resume', '10']);
      expect(await ended(run)).toMatchObject({ status: 'completed', agentCalls: 4, rounds: 3 });
      expect(box.turns()).toEqual(['a implement', 'b review', 'b fix', 'c review']);
    };
  },

  async 'it waits out a rate limit'({ root, old, view }) {
    const box = sandbox({
      root,
      agents: ['a'],
      script: { implement: { exit: 75 } },
      config: { timeouts: { rateLimit: '1h' } },
    });
    const { run } = await old(box, 'start', '10', '--detach');
    await until(async () => (await view(run)).status === 'waiting');
    return async () => {
      await until(async () => (await box.cli(['logs', '10'])).stdout.match(/a rate limit, until/g).length > 1);
      expect(await box.json(['abort', '10'])).toMatchObject({ status: 'aborted', agentCalls: 1 });
    };
  },

  async 'it awaits approval'({ root, context, old, view, ended }) {
    const { box, hub, issue } = await hosted(context, { root });
    const { run } = await old(box, 'start', '10', '--detach', '--merge', 'approve');
    const awaitsApproval = async () => /^approval of/.test((await view(run)).reason);
    await until(awaitsApproval);
    return async () => {
      await until(awaitsApproval);
      expect(hub.merges).toEqual([]);
      expect(await box.cli(['approve', '10'])).toMatchObject({ exitCode: 0 });
      expect(await ended(run)).toMatchObject({ status: 'completed', agentCalls: 2 });
      expect([hub.pulls.length, hub.merges.length, issue.state, box.calls().length]).toEqual([1, 1, 'closed', 2]);
    };
  },

  async 'it waits for CI'({ root, context, old, view, ended }) {
    const { box, hub, issue } = await hosted(context, { root });
    hub.ci = () => PENDING;
    const { run } = await old(box, 'start', '10', '--detach');
    await until(async () => /^CI on/.test((await view(run)).reason));
    const { commit } = await view(run);
    return async () => {
      hub.ci = () => PASSING;
      expect(await ended(run)).toMatchObject({ status: 'completed', agentCalls: 2, commit });
      expect([hub.pulls.length, hub.merges.length, issue.state, box.calls().length]).toEqual([1, 1, 'closed', 2]);
    };
  },

  async 'a batch has issues done, running and to come'({ root, old, ended }) {
    const script = { implement: { ...OWN_FILE, usage }, '2/implement': { ...OWN_FILE, usage, waitFor: 'go' } };
    const box = backlog(
      { 1: '', 2: 'Depends on #1', 3: 'Depends on #2' },
      { root, script, config: { budget: { usd: 9 } } },
    );
    const { run } = await old(box, 'batch', '--detach');
    await called(box, 3);
    return async () => {
      box.release('go');
      expect(await ended(run)).toMatchObject({
        status: 'completed',
        total: 3,
        completed: 3,
        agentCalls: 6,
        costUsd: 3,
      });
      expect(statusesOf(await box.json(['status', run]))).toEqual({ 1: 'completed', 2: 'completed', 3: 'completed' });
      for (const id of [1, 2, 3]) expect(turnsOf(box, id)).toEqual(['a implement', 'b review']);
      expect(box.delivered('done-1.txt', 'autoresearch/issue-003')).toBe('1');
    };
  },

  async 'an experiment awaits a decision'({ root, old, view, ended }) {
    const keys = { 'Keep policy': 'human_review', 'Max iterations': 1 };
    const box = lab({ root, keys, script: { experiment: trial('clearer', knobs(120)) } });
    const { run } = await old(box, 'optimize', '--detach');
    await until(async () => (await view(run)).awaitsDecision);
    return async () => {
      expect(await box.cli(['approve', run])).toMatchObject({ exitCode: 0 });
      expect(await ended(run)).toMatchObject({ status: 'completed', kept: 1, agentCalls: 2 });
      expect(box.turns()).toEqual(['a experiment', 'b audit']);
    };
  },

  async 'an experiment with a holdout is being edited'({ root, old, ended }) {
    const box = lab({
      root,
      keys: { Holdout: '`sh holdout.sh`', 'Max iterations': 2 },
      script: { experiment: [trial('first', knobs(90), { waitFor: 'go' }), trial('next', knobs(80), { sh: SEARCH })] },
    });
    const { run } = await old(box, 'optimize', '--detach');
    await called(box, 1);
    return async () => {
      box.release('go');
      expect(await ended(run)).toMatchObject({ status: 'completed', kept: 2 });
      expect(searched(box)).toEqual([expect.stringContaining('80 80')]);
      expect(searched(box)[0]).not.toContain('unseen words');
      expect(box.git('diff', '--name-only', 'main', BEST)).toBe('src/knobs');
    };
  },

  async 'an experiment has ended'({ root, old }) {
    const time = (amount) => ({ 'src/time': amount });
    const research = researchFile({ Metric: 'time', 'Max iterations': 1 });
    const files = { ...time('900 ms'), 'evaluate.sh': 'echo "time: $(cat src/time)"\n', 'research.md': research };
    const script = { experiment: [trial('faster', time('600 ms')), trial('slower', time('2.5 s'))] };
    const box = lab({ root, files, script });
    const { run } = await old(box, 'optimize');
    return async () => {
      const metric = { baseline: 900, best: 600 };
      expect(await box.json(['status', run])).toMatchObject({ status: 'completed', metric, gain: null });
      expect(await box.cli(['report', run, '--out', join(box.folder, 'report.html')])).toMatchObject({ exitCode: 0 });
      expect(await box.optimize('-c')).toMatchObject({ kept: 1, metric, gain: { amount: { estimate: 300 } } });
      expect(box.results().at(-1)).toMatchObject({ status: 'discard', metric: '2500' });
    };
  },

  async 'a noisy experiment is being repaired'({ root, old, ended }) {
    const script = { experiment: trial('faster', knobs(50, 50, 'red')), fix: { write: knobs(50), waitFor: 'go' } };
    const box = lab({ root, keys: { Guard: '`sh guard.sh`', 'Max iterations': 1 }, script });
    const runs = join(box.folder, 'runs');
    box.commit({
      'evaluate.sh': `read ms rest < src/knobs; echo >> ${runs}; echo "ms: $ms.$(($(wc -l < ${runs}) % 3))"`,
    });
    const { run } = await old(box, 'optimize', '--detach');
    await called(box, 2);
    return async () => {
      box.release('go');
      expect(await ended(run)).toMatchObject({ status: 'completed', kept: 1 });
      expect(box.turns()).toEqual(['a experiment', 'a fix', 'b audit']);
    };
  },

  // Measurements take turns, so no experiment can be set up after this one.
  async 'an experiment is being measured'({ root, old, ended }) {
    const box = lab({
      root,
      keys: { 'Max iterations': 3 },
      script: { experiment: [90, 80, 85].map((ms) => trial(`try ${ms}`, knobs(ms))) },
    });
    const [log, go] = ['measured', 'go'].map((name) => join(box.folder, name));
    const slow = `echo $ms >> ${log}\n[ $ms != 80 ] || until [ -e ${go} ]; do sleep 1; done\n`;
    box.commit({ 'evaluate.sh': `${FILES['evaluate.sh']}${slow}` });
    const { run } = await old(box, 'optimize', '--detach');
    await until(() => existsSync(log) && readFileSync(log, 'utf8').includes('80'));
    return async () => {
      box.release('go');
      expect(await ended(run)).toMatchObject({ status: 'completed', kept: 2, agentCalls: 4, metric: { best: 80 } });
      expect([box.calls().length, ...box.outcomes()]).toEqual([4, '0 baseline', '1 keep', '2 keep', '3 discard']);
      // Once as a change, and once in the final measurement.
      expect(readFileSync(log, 'utf8').match(/80/g)).toHaveLength(2);
    };
  },

  async 'a PRD is being written'({ root, old, ended }) {
    const box = sandbox({ root, script: { prd: { say: PRD, waitFor: 'go' } } });
    const { run } = await old(box, 'prd', 'A calculator', '--detach');
    await called(box, 1);
    return async () => {
      box.release('go');
      const { file, status } = await ended(run);
      expect([status, readFileSync(file, 'utf8'), box.calls().length]).toEqual(['completed', PRD, 1]);
    };
  },

  async 'a schedule is set'({ root, old, temporal }) {
    const box = backlog({ 1: '' }, { root });
    const [{ id }] = (await old(box, 'batch', '--schedule', '0 3 1 1 *')).schedules;
    const schedule = temporal().schedule.getHandle(id);
    await schedule.update((was) => ({ ...was, spec: { intervals: [{ every: '2s' }] }, state: { paused: true } }));
    const listed = async (list) => (await list).schedules.map(({ next, ...rest }) => rest);
    const before = await listed(old(box, 'batch', '--list-schedules'));
    return async () => {
      expect(await listed(box.json(['batch', '--list-schedules']))).toEqual(before);
      await schedule.unpause();
      await until(() => existsSync(join(box.dir, '.autoresearch/results.tsv')) && box.rows()[0].length > 1);
      await box.json(['batch', '--unschedule', id]);
      expect([box.rows()[0][3], ...box.turns()]).toEqual(['completed', 'a implement', 'b review']);
    };
  },

  async 'it has ended, and its history expires after the upgrade'({ root, context, old }) {
    const { box, hub } = await hosted(context, { root });
    const { run } = await old(box, 'start', '10', '--merge', 'never');
    return async () => {
      await until(() => box.git('for-each-ref', 'refs/autoresearch/standings'));
      await expire(box, run);
      // `status` waits only 10 s for the forge, which shares this process with all the other scenarios.
      let status = null;
      await until(async () => {
        status = await box.json(['status', '10']);
        return status.changeState;
      });
      expect(status).toMatchObject({ status: 'completed', changeState: 'waiting' });
      expect(statusesOf(await box.json(['batch']))).toEqual({ 10: 'completed' });
      expect([hub.merges, box.calls().length]).toEqual([[], 2]);
    };
  },

  async 'it has ended'({ root, old }) {
    const box = sandbox({ root, script: { ...HAPPY, review: [SCORES[72], SCORES[100]] }, config: { maxRounds: 1 } });
    const result = await old(box, 'start', '10');
    return async () => {
      expect(await box.json(['status', '10'])).toMatchObject(result);
      expect((await box.cli(['logs', '10'])).stdout).toContain('round 2 · b · review: score 72');
      const page = join(box.folder, 'report.html');
      expect(await box.cli(['report', '10', '--out', page])).toMatchObject({ exitCode: 0 });
      expect(readFileSync(page, 'utf8')).toContain('a moderate security problem');
      expect(box.git('worktree', 'list').split('\n')).toHaveLength(2);
      box.script({ fix: { write: sub('fixed') }, review: SCORES[100] });
      expect(await box.start('-c')).toMatchObject({ status: 'completed', agentCalls: 2 });
      expect(await box.json(['clean', '-p', '.'])).toMatchObject({ failed: [] });
      expect(box.git('worktree', 'list').split('\n')).toHaveLength(1);
    };
  },
};
