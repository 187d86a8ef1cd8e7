// `npm run chaos [seed] [services]`
import jStat from 'jstat';
import { chaos, TARGETS, undisturbedOutcome } from '../test/support/chaos.js';
import setup from '../test/support/global-setup.js';
import { report } from './measure.js';

const [seed = '1', services = '8'] = process.argv.slice(2);
const MOMENTS = ['start-up', 'mid-run', 'last steps', 'mid-run', 'result row', 'mid-run'];
const RUNS_AT_ONCE = 2;
const SERVICES_AT_ONCE = 2;

const teardown = await setup();
const expected = await undisturbedOutcome().finally(teardown);
if (expected.result.status !== 'completed') throw new Error(`An undisturbed run ended ${expected.result.status}.`);

const waiting = Array.from({ length: Number(services) }, (_, index) => index);
const results = [];
async function lane() {
  for (let index = waiting.shift(); index !== undefined; index = waiting.shift()) {
    const bursts = MOMENTS.map((moment, place) => ({ moment, kills: place === 0 ? 4 : 1 + ((index + place) % 3) }));
    const result = await chaos({ seed: `${seed}.${index}`, bursts, runsAtOnce: RUNS_AT_ONCE, expected });
    const times = result.resumes.map((seconds) => seconds.toFixed(1)).join(', ');
    console.log(`Service ${index + 1}: ${result.runs} runs, ${result.kills.length} kills, resumed after ${times} s`);
    for (const problem of result.problems) console.log(`  ${problem}`);
    results.push(result);
  }
}
await Promise.all(Array.from({ length: SERVICES_AT_ONCE }, lane));

const [kills, resumes, problems] = ['kills', 'resumes', 'problems'].map((name) => results.flatMap((all) => all[name]));
const count = (key, value) => kills.filter((kill) => kill[key] === value).length;
console.log(`Seed ${seed}: ${results.reduce((sum, { runs }) => sum + runs, 0)} runs`);
report('kills', kills.length, '', { atLeast: 100 });
for (const target of TARGETS) report(`  of the ${target}`, count('target', target), '');
for (const moment of new Set(MOMENTS)) report(`  in bursts aimed at: ${moment}`, count('moment', moment), '');
report('time to resume, median', jStat.median(resumes), 's');
report('time to resume, worst', Math.max(...resumes), 's', { atMost: 20 });
report('differences from an undisturbed run', problems.length, '', { atMost: 0 });
