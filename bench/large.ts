import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import jStat from 'jstat';
import { waitUntil } from '../src/system/wait.js';
import { sandbox } from '../test/support/sandbox.js';
import { report, timed } from './measure.js';
import { expectEnd } from './runs.js';

const { median } = jStat;

const FILES = 50_000;
const PER_FOLDER = 20;
const TRIES = 5;
const END = { status: 'completed', agentCalls: 2 };

function largeRepository() {
  const box = sandbox();
  for (let file = 0; file < FILES; file++) {
    const folder = Math.floor(file / PER_FOLDER);
    const dir = join(box.dir, 'parts', String(folder % 50), String(folder));
    if (file % PER_FOLDER === 0) mkdirSync(dir, { recursive: true });
    writeFileSync(
      join(dir, `${file}.txt`),
      Array.from({ length: 40 }, (_, line) => `line ${line} of file ${file}\n`).join(''),
    );
  }
  box.git('add', 'parts');
  box.git('-c', 'gc.auto=0', 'commit', '-qm', 'chore: many files');
  box.git('gc', '-q');
  box.git('status');
  return box;
}

const hasRemovals = (home) =>
  readdirSync(join(home, 'runs')).some((key) =>
    readdirSync(join(home, 'runs', key)).some((name) => name.startsWith('removed-')),
  );

/** All that the files add to a run counts as its git work: both checkouts, and each reset and snapshot. */
export default async function largeBench() {
  console.log(
    `A repository of ${FILES} files: one implementation, with a baseline and a fail-first run, and one review`,
  );
  const [small, large] = [sandbox(), largeRepository()];
  const run = (box) => timed(async () => expectEnd(await box.start('--again'), END));
  await run(small);
  const tries = [];
  for (let count = 0; count < TRIES; count++) {
    const plain = await timed(() => large.git('worktree', 'add', '--quiet', '--detach', '../plain'));
    large.git('worktree', 'remove', '../plain');
    // The baseline of a base that has been seen is not run again.
    for (const box of [small, large]) box.commit({ count: String(count) });
    const floor = await run(small);
    tries.push({ plain, own: (await run(large)) - floor });
    // Their removal goes on after the run, and must not slow the next `git worktree add`.
    await waitUntil(() => !hasRemovals(large.env.AUTORESEARCH_HOME), 120_000);
  }
  report('git worktree add', median(tries.map(({ plain }) => plain)), 's');
  report('what the files add to a run', median(tries.map(({ own }) => own)), 's');
  report(`the second over the first, median of ${TRIES}`, median(tries.map(({ plain, own }) => own / plain)), 'x', {
    atMost: 3,
  });
}
