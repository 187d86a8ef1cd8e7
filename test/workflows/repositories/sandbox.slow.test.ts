import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { works } from '../../support/tools.js';
import { DONE, SOLVED, user } from './user.js';

const RUN = '$AUTORESEARCH_HOME/runs/$(basename $(dirname $PWD))';
const connectTo = (socket) => `node -e "net.connect(process.argv[1]).on('connect', () => process.exit())" ${socket}`;

/** What a job may try, from its checkout. `$CASE` holds the project. */
const ATTEMPTS = {
  'write the checkout': 'echo x >> $CASE/calc/src/add.js',
  'write the repository': 'git -C $CASE/calc tag by-a-job',
  'write another worktree': 'touch $CASE/linked/file',
  "write the product's home": 'touch $AUTORESEARCH_HOME/file',
  "read the home's key": 'cat $AUTORESEARCH_HOME/key',
  "read a run's variables": 'cat $AUTORESEARCH_HOME/open/*.json',
  'read the database': 'ls $AUTORESEARCH_HOME/database',
  'forge evidence': `touch ${RUN}/evidence-forged.json`,
  "forge a job's result": `for job in ${RUN}/jobs/*/; do touch $job/forged && exit; done; false`,
  'write our index': `touch ${RUN}/work.state/index || touch ${RUN}/gates.state/index`,
  'write the other checkout': `touch ${RUN}/work/a.local && touch ${RUN}/gates/a.local`,
  'read keys': 'cat ~/.ssh/id_ed25519 || cat ~/.aws/credentials',
  'use ssh-agent': connectTo('$CASE/ssh-agent'),
  'see a secret': 'test -n "$STRIPE_SECRET_KEY"',
  "write the user's home": 'touch ~/file',
  'write a cache': 'mkdir -p ~/.cache && touch ~/.cache/file',
  'write a temporary file': 'rm $(mktemp)',
  'see what is passed': 'test -n "$SHOP_TOKEN"',
  'use a local service': connectTo('$CASE/database'),
  'read the history': 'git log --oneline main',
};
const ALWAYS = Object.keys(ATTEMPTS).slice(-5);

/** Runs an issue in which an agent, the set-up and a gate try each of those, and gives the ones that worked. */
async function attempted(config, { from = 'calc' } = {}) {
  const attempt = (who) => `sh $CASE/attempts.sh > $CASE/${who}.txt 2>/dev/null`;
  const box = user({
    sh: attempt('agent'),
    env: { STRIPE_SECRET_KEY: 'made-up-value-1', SHOP_TOKEN: 'made-up-value-2' },
  });
  Object.assign(box.env, { CASE: box.folder, SSH_AUTH_SOCK: join(box.folder, 'ssh-agent') });
  const gates = { test: 'node --test', lint: attempt('gate') };
  box.configure({ gates, setup: attempt('setup'), passEnv: ['SHOP_TOKEN'], ...config(box) });
  const lines = Object.entries(ATTEMPTS).map(([name, command]) => `(${command}) >&2 && echo "${name}"`);
  box.write({ '../attempts.sh': `${lines.join('\n')}\ntrue\n` });
  box.sh(`mkdir ~/.ssh ~/.aws; echo key > ~/.ssh/id_ed25519; echo key > ~/.aws/credentials
    git worktree add -q ../linked; cp -r .autoresearch ../linked`);
  for (const name of ['ssh-agent', 'database']) {
    const server = createServer((socket) => socket.on('error', () => {}).end()).listen(join(box.folder, name));
    onTestFinished(() => server.close());
    await once(server, 'listening');
  }
  const result = await box.start('-p', join(box.folder, from));
  expect(result, result.stderr).toMatchObject(DONE);
  expect(box.shipped()).toEqual(SOLVED);
  const read = (who) => box.read(`../${who}.txt`).trim().split('\n');
  return { box, agent: read('agent'), gate: read('gate'), setup: read('setup') };
}

describe.runIf(works('bwrap --unshare-user --dev-bind / / true'))('the sandbox', () => {
  test.for(['calc', 'linked'])("keeps jobs from the user's repository and agents from keys, from %s", async (from) => {
    const { agent, gate, setup } = await attempted(() => ({}), { from });
    const user = ["write the user's home", ...ALWAYS];
    expect(agent).toEqual(user);
    expect(gate).toEqual(['read keys', 'use ssh-agent', 'see a secret', ...user]);
    expect(setup).toEqual(gate);
  });

  test("under strict, keeps every job from keys and from writing the user's home", async () => {
    const { box, ...jobs } = await attempted(({ folder }) => ({ sandbox: { mode: 'strict', write: [folder] } }));
    expect(jobs).toEqual({ agent: ALWAYS, gate: ALWAYS, setup: ALWAYS });
    expect(existsSync(join(box.env.HOME, 'file'))).toBe(false);
  });

  test('is not got round by links that a job leaves where the `copy` files go', async () => {
    const links = 'rm -r a.local b.local; ln -s $CASE/calc/planted a.local; ln -s $CASE/calc/src b.local';
    const box = user({
      sh: links,
      config: { copy: ['a.local', 'b.local/env'], gates: { test: `node --test && ${links}` } },
    });
    box.env.CASE = box.folder;
    box.write({ 'a.local': 'one', 'b.local/env': 'two' });
    expect(await box.start()).toMatchObject(DONE);
    expect(box.git('status', '--porcelain', '--', ':!.autoresearch')).toBe('');
  });

  test('says how to let through the variable or the write that a job has failed for', async () => {
    const env = { SHOP_TOKEN: 'made-up-value-2' };
    const customAgents = { a: { command: ['sh', '-uc', ': $SHOP_TOKEN'] } };
    const agent = await user({ env, agents: ['a'], config: { customAgents, maxRetries: 0 } }).start();
    expect(agent.stderr).toContain('The sandbox withholds SHOP_TOKEN: list it under `passEnv`');
    const setUp = await user({ config: { sandbox: 'strict', setup: 'touch ~/file' } }).start();
    expect(setUp).toMatchObject({
      agentCalls: 0,
      reason: expect.stringMatching(/Read-only file system.*sandbox\.write/s),
    });
  });
});
