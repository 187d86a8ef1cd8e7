import { test } from 'vitest';
import { sandbox } from '../../../support/sandbox.js';
import { HAPPY, SOLUTION, sub, testOf } from '../../../support/scenario.js';
import { tracesOf } from '../../../support/traces.js';

const BODY = 'It needs a sub function.\n\n- [ ] sub(5, 3) is 2\n- [ ] add still works\n';
const HOSTILE = '--help $(touch pwned) `id` <img src=x onerror=alert(1)>';

/**
 * What a hosted platform must do from the command line. `setUp(box, context)` connects the sandbox, and gives
 * the `hub` (see far-service.ts; it also has `repository` and `needsReview`), `file(issue)`, `changes()`,
 * `redUnless(isFine)`, the `flags` to start with and the `secrets` among them, the `writes` that the first test
 * makes, and `lockedOut`: the `flags` and `env` of someone without access, and what the command then `says`.
 */
export function platformContract(setUp) {
  const hosted = async (context, script) => {
    const box = sandbox({ issue: null, script, config: { timeouts: { ciGrace: '200ms', ciPoll: '200ms' } } });
    const world = await setUp(box, context);
    const requireReview = (needsReview) => Object.assign(world.hub, { needsReview });
    const loseReplies = () => Object.assign(world.hub, { lost: [] }).lost;
    return { box, prefix: '', secrets: [], requireReview, loseReplies, ...world };
  };

  test.concurrent('red CI is fixed, a refused merge leaves the issue open, and -c closes it, repeating no lost write', async (context) => {
    const { expect } = context;
    const implement = { write: SOLUTION, sh: 'ps -A -ww -o args > "$SCRIPT_DIR/processes"' };
    const world = await hosted(context, { ...HAPPY, implement, fix: { write: sub('mended') } });
    const { box, hub, flags } = world;
    const issue = await world.file({ id: '10', title: HOSTILE, body: BODY });
    world.redUnless(({ file }) => !file('src/sub.js') || file('src/sub.js').includes('mended'));
    await world.requireReview(true);
    const lost = world.loseReplies();
    box.env.GIT_TRACE = `${box.folder}/git-commands`;
    const start = hub.repository.tip('main');

    const refused = await box.start(...flags);
    expect(refused).toMatchObject({ status: 'needs_human', exitCode: 3, reason: expect.stringContaining('refused') });
    expect([await issue.isOpen(), hub.repository.tip('main')]).toEqual([true, start]);
    expect(box.calls()[2].prompt).toContain('One style problem');
    const traces = await tracesOf(box, refused.run);

    await world.requireReview(false);
    const merged = await box.start('-c', ...flags);
    expect(merged).toMatchObject({ status: 'completed', issue: `${world.prefix}10`, changeUrl: refused.changeUrl });
    expect(box.turns()).toEqual(['a implement', 'b review', 'c fix', 'a review']);
    expect(hub.repository.git('rev-parse', 'main^{tree}')).toBe(box.git('rev-parse', `${merged.commit}^{tree}`));
    expect(hub.repository.git('log', '--format=%s', `${start}..main`)).toMatch(/^.* --help \$\(touch pwned\).*$/);
    expect([await issue.isOpen(), (await world.changes()).length]).toEqual([false, 1]);
    expect((await issue.reports()).at(-1)).toContain('has finished');
    // Whether a description needs an update depends on how long the gates took.
    expect(hub.writes.filter((name) => name !== (world.writeNames?.update ?? 'update'))).toEqual(world.writes);
    expect(lost).toEqual([...new Set(hub.writes)]);

    const commands = [box.read('../processes'), box.read('../git-commands')];
    expect(commands).toEqual([expect.stringContaining('agent.mjs'), expect.stringContaining('ls-remote')]);
    const seen = [
      traces,
      ...commands,
      JSON.stringify([box.calls(), await world.changes(), await issue.reports(), refused, merged]),
    ];
    expect(world.secrets.filter((secret) => seen.some((text) => text.includes(secret)))).toEqual([]);
    expect(box.git('status', '--porcelain')).not.toContain('pwned');
  });

  test.concurrent('a batch is refused without access, and otherwise merges and closes its issues in order', async (context) => {
    const { expect } = context;
    const world = await hosted(context, HAPPY);
    const { box, hub, prefix, lockedOut } = world;
    box.script({
      ...HAPPY,
      [`${prefix}4/implement`]: {
        write: {
          'src/minus.js': 'exports.minus = (a, b) => a - b;\n',
          'test/minus.test.js': testOf('minus', 'minus(5, 3)', 2),
        },
      },
    });
    const issues = [
      await world.file({ id: '4', title: 'Add minus', body: `${world.block ? '' : 'Depends on #10.\n\n'}${BODY}` }),
      await world.file({ id: '10', title: 'Add subtraction', body: BODY }),
    ];
    await world.block?.('4', '10');
    await world.requireReview(false);

    const denied = await box.cli(['batch', ...lockedOut.flags], lockedOut.env);
    expect(denied).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(lockedOut.says) });
    expect(denied.stderr).not.toContain('wr0ng');
    expect(box.calls()).toEqual([]);

    const { results, ...batch } = await box.json(['batch', ...world.flags]);
    expect(batch).toMatchObject({ status: 'completed', exitCode: 0 });
    expect(box.calls()).toHaveLength(4);
    expect(results.map(({ issue }) => issue)).toEqual([`${prefix}10`, `${prefix}4`]);
    expect(hub.repository.git('log', '--format=%s', 'main')).toMatch(/Add minus.*\n.*Add subtraction.*\nchore: start$/);
    for (const issue of issues) expect([await issue.isOpen(), (await issue.reports()).length]).toEqual([false, 1]);
    const traces = await tracesOf(box, batch.run);
    expect(world.secrets.filter((secret) => traces.includes(secret))).toEqual([]);
  });
}
