import assert from 'node:assert';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { bareRepository } from '../../../../support/bare-repository.js';
import { farService, poseAs } from '../../../../support/far-service.js';
import { icafeCommands } from './icafe.js';
import { icodeCommands } from './icode.js';

const WRITES = /create|update|push|set_|submit/;

function install(path, interpreter, script, ...args) {
  const words = [interpreter, fileURLToPath(new URL(script, import.meta.url)), ...args];
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\nexec ${words.map((word) => `'${word}'`).join(' ')} "$@"\n`, { mode: 0o755 });
}

/** An iCafe space and an iCode repository behind stand-in CLIs. Its fields are its state, for a test to read and set. */
export async function fakeBaidu({ folder, git, env }, context) {
  const route = (request, words) => {
    const [program, ...args] = words.split('\0').slice(0, -1);
    const name = args.filter((arg) => !arg.startsWith('--')).join(' ');
    const commands = program === 'icafe-cli' ? icafeCommands(hub) : icodeCommands(hub);
    const [known, handle] = commands[name] ?? assert.fail(`${program} has no command "${name}"`);
    const given = args.filter((arg) => arg.startsWith('--')).map((arg) => arg.slice(2).split(/=(.*)/s));
    for (const [flag] of given) assert(known.split(' ').includes(flag), `${name} has no flag --${flag}`);
    const answer = () => {
      if (request.url !== '/') return { status: 401, body: 'Unauthorized' };
      const body = handle(Object.fromEntries(given.map(([flag, value]) => [flag, value ?? true])));
      return { body, refused: ![200, 'OK'].includes(body.code ?? body.status) };
    };
    return { name, writes: WRITES.test(name), answer };
  };
  const hub = Object.assign(await farService(route, context), {
    repository: bareRepository(join(folder, 'origin.git')),
    pageSize: 100,
    nextStatuses: ['开发中', '已关闭', '已完成'],
    writers: ['filer', 'owner', 'runner'],
    cards: [],
    comments: [],
    reviews: [],
    /** The runner may not give +2. */
    needsReview: false,
    /** Given `{ file(path) }`, gives the machine checks. */
    ci: () => ({ style: { operations: [{ name: 'CodeStyle', status: 'SUCCESS' }] } }),
    card(sequence, fields = {}) {
      const rest = {
        title: `Card ${sequence}`,
        status: '新建',
        type: { name: 'Story' },
        createdUser: { username: 'filer' },
      };
      hub.cards.push({ sequence: Number(sequence), ...rest, ...fields });
      return hub.cards.at(-1);
    },
    comment: (sequence, username, content) =>
      hub.comments.push({ id: hub.comments.length + 1, sequence: Number(sequence), username, content }),
    addPatchSet(review, commit) {
      review.patchSets.push(commit);
      review.votes = [];
      hub.repository.git('update-ref', `refs/changes/${review.number}/${review.patchSets.length}`, commit);
      return commit;
    },
    /** A person uploads the current patch set again, with these files changed. */
    amend(review, files) {
      const [{ repository }, current] = [hub, review.patchSets.at(-1)];
      repository.git('update-ref', 'refs/heads/scratch', current);
      const tree = `${repository.commit('scratch', files)}^{tree}`;
      const commit = repository.land('scratch', tree, repository.git('log', '-1', '--format=%B', current), [
        `${current}^`,
      ]);
      repository.git('update-ref', '-d', 'refs/heads/scratch');
      return hub.addPatchSet(review, commit);
    },
  });
  poseAs('https://icode.baidu.com/baidu/acme/calc', hub.repository, git);
  hub.repository.git('config', 'receive.procReceiveRefs', 'refs/for');
  install(join(hub.repository.dir, 'hooks/proc-receive'), process.execPath, './receive.mjs', hub.url);
  for (const name of ['icafe-cli', 'icode-cli'])
    install(join(folder, 'bin', name), 'bash', './cli.sh', new URL(hub.url).port, name);
  return Object.assign(hub, { env: { PATH: `${join(folder, 'bin')}:${env.PATH}`, ICAFE_SPACE: 'calc' } });
}
