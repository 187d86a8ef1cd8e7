// What `npm run record:histories` records. A scenario has its sandbox's options or a `box`, the status that it must end with,
// and optionally `play`, which runs it and returns the ended run; the default starts issue 10. Children are recorded too.

import { PASSING } from '../../adapters/platforms/github/fake/index.js';
import { duringCi, hosted } from '../../adapters/platforms/github/hosted.js';
import { until } from '../../support/owner.js';
import { BROKEN, finding, HAPPY, reviewOf, SCORES, SOLUTION, sub, THREE_REVIEWS } from '../../support/scenario.js';
import { backlog, OWN_FILE } from '../batch/backlog.js';
import { knobs, lab, trial } from '../experiment/lab.js';

const subtasks = ['The function', 'Its test'].map((title) => ({ title, description: title }));
const another = { sh: 'echo $AUTORESEARCH_ROUND >> rounds.txt' };

/** Stands in for a test's context. The recorder runs these when it is done. */
export const cleanups = [];
const untilExit = { onTestFinished: (cleanup) => cleanups.push(cleanup) };

export const SCENARIOS = {
  completed: {
    ends: 'completed',
    sandbox: {
      config: { plan: 'always', setup: 'exit 0' },
      script: { ...THREE_REVIEWS, plan: { json: { subtasks } }, implement: [{ write: sub() }, { write: BROKEN }] },
    },
  },
  'blocked-with-rollback': {
    ends: 'blocked',
    sandbox: { script: { ...HAPPY, review: [SCORES[82], reviewOf([finding('correctness', 'fatal')])], fix: another } },
  },
  'failures-and-budget': {
    ends: 'blocked',
    sandbox: {
      agents: ['a', 'b'],
      config: { budget: { usd: 1 } },
      script: {
        'a:*': { exit: 127 },
        implement: [{ exit: 75 }, { exit: 1 }, { write: SOLUTION }],
        review: [{ say: 'Looks good.' }, { ...SCORES[72], usage: { costUsd: 2 } }],
      },
    },
  },
  'continue-as-new': {
    ends: 'completed',
    executions: 2,
    sandbox: {
      config: { maxConsecutiveFailures: 100 },
      script: { ...HAPPY, review: [...Array(36).fill(SCORES[72]), SCORES[100]], fix: another },
    },
  },
  signals: {
    ends: 'aborted',
    sandbox: { script: { implement: { write: SOLUTION, waitFor: 'go' }, review: { waitFor: 'never' } } },
    async play({ api, start, status }, box) {
      const record = await start();
      await until(() => box.calls().length === 1);
      await api.pause(record);
      await api.steer(record, 'Keep it to one line.');
      box.release('go');
      await until(async () => (await status()) === 'paused');
      await api.resume(record);
      await until(() => box.calls().length === 2);
      return api.abort(record);
    },
  },
  batch: {
    ends: 'blocked',
    executions: 3,
    box: () =>
      backlog(
        { 1: '', 2: 'Depends on #1', 3: 'Depends on #9' },
        { config: { budget: { usd: 9 } }, script: { '1/implement': [{ exit: 75 }, { ...OWN_FILE, waitFor: 'go' }] } },
      ),
    async play({ api }, box) {
      const { record } = await api.batch();
      await until(() => box.calls().length === 2);
      await api.pause(record);
      await until(async () => (await api.status(record)).view.status === 'paused');
      await api.resume(record);
      box.release('go');
      return api.follow(record);
    },
  },
  merged: {
    ends: 'completed',
    executions: 2,
    async box() {
      const { box, hub } = await hosted(untilExit, { script: { ...HAPPY, fix: { write: sub('fixed') } } });
      const red = { runs: [{ name: 'build', conclusion: 'failure', summary: 'It is broken.' }] };
      hub.ci = ({ file, pull }) => (!pull || file('src/sub.js').includes('fixed') ? PASSING : red);
      duringCi(hub, () => hub.repository.commit('main', { 'other.txt': 'meanwhile' }));
      return box;
    },
  },
  experiment: {
    ends: 'completed',
    box: () =>
      lab({
        keys: { Guard: '`sh guard.sh`', Holdout: '`sh holdout.sh`', 'Max iterations': 3 },
        script: { experiment: [trial('gain', knobs(90)), trial('loss', knobs(95)), trial('crash', knobs('x'))] },
      }),
    play: async ({ api }) => api.follow((await api.optimize()).record),
  },
  prd: {
    ends: 'completed',
    sandbox: { script: { prd: { say: '# Sums\n\n## Requirements\n\n- **R1** It adds two numbers.\n' } } },
    play: async ({ api }) => api.follow((await api.prd('A calculator')).record),
  },
  cancelled: {
    ends: 'aborted',
    sandbox: { script: { implement: { waitFor: 'never' } } },
    async play({ api, start, handle }, box) {
      const record = await start();
      await until(() => box.calls().length === 1);
      await handle(record).cancel();
      return api.follow(record);
    },
  },
};
