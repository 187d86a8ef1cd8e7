// An owner does what owners do, in a seeded order, between runs and batches.
import { execFileSync } from 'node:child_process';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hosted } from '../../adapters/platforms/github/hosted.js';
import { ISSUE_FILE, sandbox } from '../../support/sandbox.js';
import { SCORES, SOLUTION } from '../../support/scenario.js';
import { BRANCH, expire } from './owner.js';

const STARTS = {
  start: ['start', '10'],
  '-c': ['start', '10', '-c'],
  '--again': ['start', '10', '--again'],
  batch: ['batch', '10'],
};
const MOVES = ['commit', 'commit on the branch', 'switch', 'decline', 'rename', 'reopen', 'edit', 'expire', 'clean'];
const step = fc.tuple(
  fc.array(fc.constantFrom(...MOVES), { minLength: 1, maxLength: 3 }),
  fc.constantFrom(...Object.keys(STARTS)),
);
const SEQUENCES = fc.sample(fc.array(step, { minLength: 4, maxLength: 4 }), { seed: 15, numRuns: 10 });

const script = {
  implement: { write: SOLUTION, sh: 'echo $$ > work.txt' },
  fix: { sh: 'echo $$ > work.txt' },
  review: {
    json: { ...SCORES[100].json, testsExempt: 'Covered.' },
    sh: 'echo $(git rev-parse HEAD^{tree}) >> $SCRIPT_DIR/judged',
  },
};

test.concurrent.for(SEQUENCES.map((steps, index) => [index % 2 ? 'GitHub' : 'local', steps]))(
  'no commit is lost, nothing declined is merged, and completed is true: %s, %j',
  { timeout: 300_000 },
  async ([kind, steps], context) => {
    const { box, hub, issue } = kind === 'GitHub' ? await hosted(context, { script }) : { box: sandbox({ script }) };
    const [mine, runs] = [[], new Set()];
    let [dir, count, version, isDeclined] = [box.dir, 0, 0, false];
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=Owner', '-c', 'user.email=owner@example.com', ...args], {
        cwd: dir,
        env: box.env,
        encoding: 'utf8',
        stdio: 'pipe',
      }).trim();
    const hasBranch = () => git('branch', '--list', BRANCH) !== '';
    const commit = () => {
      writeFileSync(join(dir, `mine-${++count}.txt`), '');
      git('add', `mine-${count}.txt`);
      git('commit', '-qm', 'chore: mine');
      mine.push(git('rev-parse', 'HEAD'));
    };
    const rewrite = (change) =>
      writeFileSync(join(dir, ISSUE_FILE), change(readFileSync(join(dir, ISSUE_FILE), 'utf8')));
    const withVersion = (text) => text.replace(/needs a sub function( v\d+)?/, `needs a sub function v${version}`);
    const moves = {
      commit,
      'commit on the branch'() {
        if (!hasBranch()) return;
        git('switch', '-q', BRANCH);
        commit();
        git('switch', '-q', '-');
      },
      switch: () => git('switch', '-qc', `side-${++count}`),
      decline() {
        const open = hub?.pulls.find(({ state }) => state === 'open');
        isDeclined ||= hub ? Boolean(open) : hasBranch();
        if (open) open.state = 'closed';
        if (hub || !hasBranch()) return;
        // What only that branch held, the owner has thrown away.
        git('branch', '-D', BRANCH);
        mine.splice(0, mine.length, ...mine.filter((each) => git('for-each-ref', `--contains=${each}`)));
      },
      rename() {
        renameSync(dir, join(box.folder, `moved-${++count}`));
        dir = join(box.folder, `moved-${count}`);
      },
      reopen: () =>
        issue ? Object.assign(issue, { state: 'open' }) : rewrite((text) => text.replace(/\n+---\n[\s\S]*/, '\n')),
      edit() {
        version++;
        return issue ? Object.assign(issue, { body: withVersion(issue.body) }) : rewrite(withVersion);
      },
      async expire() {
        for (const run of runs)
          await expire(box, run).catch((error) => expect(error.name).toBe('WorkflowNotFoundError'));
        runs.clear();
      },
      clean: async () =>
        expect(await box.json(['clean', '--older-than', '0s', '-p', dir])).toMatchObject({ failed: [] }),
    };
    const ask = async (...args) => {
      const { stdout } = await box.cli([...args, '--json', '-p', dir]);
      const said = stdout ? JSON.parse(stdout) : {};
      const result = said.results?.[0] ?? said;
      if (result.run) runs.add(result.run);
      if (result.status !== 'completed' || !result.commit) return;
      const reviews = box.calls().filter(({ role }) => role === 'review');
      const trees = box.read('../judged').trim().split('\n');
      const tree = git('rev-parse', `${result.commit}^{tree}`);
      const saw = (call, index) =>
        trees[index] === tree && call.prompt.includes(version ? `function v${version}.` : 'sub function.');
      expect(reviews.some(saw), args.join(' ')).toBe(true);
      expect(isDeclined, args.join(' ')).toBe(false);
    };
    await ask(...STARTS.start, '--merge', 'never');
    for (const [done, start] of steps) {
      for (const name of done) await moves[name]();
      await ask('status', '10');
      const [merges, wasDeclined] = [hub?.merges.length, isDeclined];
      isDeclined &&= start === 'start' || start === 'batch';
      await ask(...STARTS[start], ...(start === '--again' ? ['--merge', 'never'] : []));
      if (wasDeclined) expect(hub?.merges.length).toBe(merges);
      for (const each of mine) expect(git('for-each-ref', `--contains=${each}`), start).not.toBe('');
    }
    expect(hub?.merges ?? []).toEqual([]);
  },
);
