// `npm run chaos [kills] [seed] [homes]`
import jStat from 'jstat';
import { chaos, isCounted, undisturbedOutcome } from '../test/support/chaos.js';
import setup from '../test/support/global-setup.js';
import { report } from './measure.js';

const [wanted = '1000', seed = '1', homesAtOnce = '4'] = process.argv.slice(2);
const KILLS_PER_HOME = 50;
const RUNS_AT_ONCE = 1;

const begun = performance.now();
const teardown = await setup();
const results = [];
try {
  const expected = await undisturbedOutcome();
  if (expected.result.status !== 'completed') throw new Error(`An undisturbed run ended ${expected.result.status}.`);

  // Most of a recovery is waiting, so several homes are struck at once.
  const homes = Math.max(Number(homesAtOnce), Math.ceil(Number(wanted) / KILLS_PER_HOME));
  const waiting = Array.from({ length: homes }, (_, index) => index + 1);
  const lane = async () => {
    for (let home = waiting.shift(); home; home = waiting.shift()) {
      const kills = Math.ceil(Number(wanted) / homes);
      const result = await chaos({ seed: `${seed}.${home}`, kills, runsAtOnce: RUNS_AT_ONCE, expected });
      const worst = Math.max(...result.heals).toFixed(1);
      console.log(
        `Home ${home} of ${homes}: ${result.runs} runs, ${result.kills.length} kills, healed within ${worst} s`,
      );
      for (const problem of result.problems) console.log(`  ${problem}`);
      results.push(result);
    }
  };
  await Promise.all(Array.from({ length: Number(homesAtOnce) }, lane));
} finally {
  await teardown();
}

const all = (name) => results.flatMap((result) => result[name]);
const tally = (key, label) => {
  for (const value of new Set(all('kills').map((kill) => kill[key])))
    report(`  ${label} ${value}`, all('kills').filter((kill) => kill[key] === value).length, '');
};
console.log(
  `Seed ${seed}: ${jStat.sum(all('runs'))} runs in ${((performance.now() - begun) / 60_000).toFixed(1)} minutes`,
);
report('kills of worker and server', all('kills').filter(isCounted).length, '', { atLeast: Number(wanted) });
tally('target', 'kills of the');
tally('moment', 'in bursts aimed at:');
report('kills of a `start` command', jStat.sum(all('commandsKilled')), '');
report('time to heal, median', jStat.median(all('heals')), 's');
report('time to heal, worst', Math.max(...all('heals')), 's', { atMost: 30 });
report('time until runs have moved on, median', jStat.median(all('resumes')), 's');
report('time until runs have moved on, worst', Math.max(...all('resumes')), 's');
report('differences from an undisturbed run', all('problems').length, '', { atMost: 0 });
