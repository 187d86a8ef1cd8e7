// `npm run bench [name...]`
import setup from '../test/support/global-setup.js';
import { backlogBench as backlog, batchBench as batch } from './batch.js';
import durability from './durability.js';
import experiment from './experiment.js';
import issue from './issue.js';
import large from './large.js';
import noise from './noise.js';
import parallel from './parallel.js';
import reading from './reading.js';
import rubric from './rubric.js';

// These look for Gitea as they load, which needs the set-up below.
const train = async () => (await import('./train.js')).default();
const night = async () => (await import('./night.js')).default();

const BENCHES = {
  durability,
  issue,
  large,
  noise,
  rubric,
  experiment,
  parallel,
  batch,
  backlog,
  train,
  night,
  reading,
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHES);
const unknown = names.find((name) => !(name in BENCHES));
if (unknown) throw new Error(`There is no benchmark "${unknown}". Choose from: ${Object.keys(BENCHES).join(', ')}.`);
const teardown = await setup();
try {
  for (const name of names) await BENCHES[name]();
} finally {
  await teardown();
}
