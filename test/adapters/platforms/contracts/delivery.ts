import { test } from 'vitest';
import { allOr } from '../../../support/breadth.js';
import { HAPPY, SOLUTION, sub } from '../../../support/scenario.js';
import { newUser } from '../../../support/service.js';
import { GREEN, hostedOn, onceOpen, RED } from './world.js';

const BRANCH = 'autoresearch/issue-001';
const fixing = (comment) => ({ script: { ...HAPPY, fix: { write: sub(comment) } } });

/** Whole runs that every forge must see through. See world.ts. */
export function deliveryContract(makeWorld) {
  const hosted = (context, options) => hostedOn(makeWorld, context, options);
  const landed = async ({ issue, changes }) => [
    (await changes()).map(({ state }) => state),
    await issue.isOpen(),
    (await issue.reports()).length,
  ];
  const LANDED = [['merged'], false, 1];

  test.concurrent("a moved target is gated, a conflict is resolved, and a person's commit is kept and judged", async (context) => {
    const { expect } = context;
    const world = await hosted(context, fixing('both sides'));
    const { box, hub, repository } = world;
    const moves = [
      () => repository.commit(BRANCH, { 'NOTES.md': 'by hand' }),
      () => repository.commit('main', sub('on main', '0')),
      () => repository.commit('main', { 'NEWS.md': 'news' }),
    ];
    // The first push opens the change, the second has the person's commit, and the third the resolved conflict.
    hub.afterWrite = (name) => {
      if (name === (moves.length === 3 ? world.writeNames.open : world.writeNames.update)) moves.shift()?.();
    };
    const { status, commit } = await box.json(['start', world.issueUrl(1)]);
    expect([status, moves, await landed(world)]).toEqual(['completed', [], LANDED]);
    expect(world.roles()).toEqual(['implement', 'review', 'review', 'fix', 'review']);
    expect(box.calls()[3].prompt).toMatch(/merge conflict.*src\/sub.js/s);
    expect(repository.git('rev-parse', 'main^{tree}')).toBe(box.git('rev-parse', `${commit}^{tree}`));
    const files = ['NOTES.md', 'NEWS.md', 'src/sub.js'].map((path) => repository.file('main', path));
    expect(files).toEqual(['by hand', 'news', expect.stringContaining('both sides')]);
  });

  test.concurrent('requested changes and an open thread are paid for once, and the approval outlives a moved target', async (context) => {
    const { expect } = context;
    const world = await hosted(context, fixing('as asked'));
    const { box, start, repository } = world;
    await world.protect({ check: 'build', review: true });
    onceOpen(world, async () => {
      await world.thread('maintainer', 'src/sub.js', 1, 'Why?');
      await world.review('maintainer', 'request', 'Explain it.');
    });
    const asked = await start();
    expect(asked).toMatchObject({
      status: 'needs_human',
      reason: expect.stringContaining('await a new review'),
      agentCalls: 4,
    });
    expect(box.calls()[2].prompt).toMatch(/Explain it\..*src\/sub.js:1: Why\?/s);

    await world.resolve();
    await world.review('maintainer', 'approval');
    repository.commit('main', { 'NEWS.md': 'news' });
    const merged = await start('-c');
    expect(merged).toMatchObject({
      status: 'completed',
      agentCalls: 0,
      commit: asked.commit,
      stderr: expect.stringContaining('Took in main'),
    });
    expect([await landed(world), repository.file('main', 'NEWS.md')]).toEqual([LANDED, 'news']);
  });

  test('a worker killed just after any write leaves one change, one merge and one comment', async (context) => {
    const { expect } = context;
    const user = newUser();
    /** Recovery takes seconds, so runs share each kill: every one is held at its next write until all have made theirs. */
    const RUNS = allOr(
      [['push', 'open', 'update', 'merge', 'delete', 'close', 'comment']],
      [['push', 'open', 'merge'], ['update', 'delete', 'close'], ['comment']],
    );
    const killed = [];
    const kills = RUNS[0].map((_, nth) => {
      const kill = { awaited: RUNS.filter((steps) => steps[nth]).length };
      const ready = new Promise((resolve) => Object.assign(kill, { arrive: () => --kill.awaited === 0 && resolve() }));
      const done = ready.then(async () => {
        killed.push((await user.status()).workerPid);
        process.kill(killed.at(-1), 'SIGKILL');
      });
      return Object.assign(kill, { done });
    });
    const runs = RUNS.map(async (steps) => {
      const isMended = steps.includes('update');
      const script = { ...HAPPY, implement: { write: SOLUTION }, fix: { write: sub('mended') } };
      const world = await hosted(context, { root: user.dir, script });
      const { hub } = world;
      if (isMended)
        world.setCi(({ file, isChange }) => (!isChange || file('src/sub.js').includes('mended') ? GREEN : RED));
      const names = steps.map((step) => world.writeNames[step] ?? `git/${step}`);
      const left = [...names];
      hub.afterWrite = async (name) => {
        if (name !== left[0]) return;
        const kill = kills[names.indexOf(left.shift())];
        kill.arrive();
        await kill.done;
      };
      expect(await world.start()).toMatchObject({ status: 'completed', agentCalls: isMended ? 4 : 2 });
      expect([left, await landed(world), world.roles().length]).toEqual([[], LANDED, isMended ? 4 : 2]);
      const once = hub.writes.filter((name) => name !== 'git/push');
      expect([once, hub.writes.length - once.length]).toEqual([[...new Set(once)], isMended ? 2 : 1]);
    });
    await Promise.all(runs);
    expect(new Set(killed).size).toBe(RUNS[0].length);
  }, 240_000);
}
