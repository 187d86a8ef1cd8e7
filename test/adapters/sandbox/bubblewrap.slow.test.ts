import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, onTestFinished, test } from 'vitest';
import { closeJobs, runJob } from '../../../src/adapters/jobs/index.js';
import { jobFiles } from '../../../src/adapters/jobs/job.js';
import { openSandbox } from '../../../src/adapters/sandbox/index.js';
import { layOut } from '../../../src/adapters/sandbox/rules.js';
import { identify } from '../../../src/system/processes.js';
import { until } from '../../support/owner.js';
import { works } from '../../support/tools.js';

const { PATH } = process.env;
const hasBubblewrap = works('bwrap --unshare-user --dev-bind / / true');

/** A job in `home/runs/work`, with the rest of `home` hidden. */
async function jobOf(command, { deadlineMs = 60_000, env, ready } = {}) {
  const root = mkdtempSync(join(process.env.AUTORESEARCH_TEST_ROOT, 'job-'));
  const [home, cwd, dir] = ['home', 'home/runs/work', 'jobs/step'].map((path) => join(root, path));
  mkdirSync(home);
  ready?.(root);
  mkdirSync(cwd, { recursive: true });
  const layout = layOut('write', [
    { path: home, access: 'none' },
    { path: join(root, 'missing'), access: 'none' },
    { path: cwd, access: 'write' },
  ]);
  const argv = Array.isArray(command) ? command : ['/bin/sh', '-c', command];
  const wrapped = (await openSandbox({ PATH })).wrap(layout, cwd, { PATH, ...env });
  const spec = { commands: [{ name: 'it', argv, deadlineMs }], cwd, secrets: [], ...wrapped };
  const output = () => (existsSync(jobFiles(dir).stdout('it')) ? readFileSync(jobFiles(dir).stdout('it'), 'utf8') : '');
  const result = runJob(dir, () => spec, new AbortController().signal).then((ended) => ended?.commands[0] ?? null);
  return { root, cwd, output, result };
}

describe.runIf(hasBubblewrap).concurrent('a confined job', () => {
  test.for([
    ['exit 0', 0],
    ['exit 1', 1],
    ['exit 7', 7],
    [['/no/such/program'], 127],
  ])('%j has the code %i', async ([command, code], { expect }) => {
    expect(await (await jobOf(command)).result).toMatchObject({ code, stopped: null });
  });

  test('gets one SIGTERM at its deadline, and the time to answer it', async ({ expect }) => {
    const script = `setInterval(() => {}, 1000);
      process.on('SIGTERM', () => { console.log('asked'); setTimeout(() => { console.log('saved'); process.exit(5); }, 1000); });`;
    const job = await jobOf([process.execPath, '-e', script], {
      deadlineMs: 3000,
    });
    expect(await job.result).toMatchObject({ stopped: 'deadline', code: 5 });
    expect(job.output()).toBe('asked\nsaved\n');
  });

  test('leaves no process when its run is closed, even one that has left it and ignores SIGTERM', async ({
    expect,
  }) => {
    const job = await jobOf(`trap "" TERM; (setsid sh -c 'echo $$; exec sleep 600' &); sleep 600`);
    await until(() => job.output() !== '');
    expect(identify(Number(job.output()))).not.toBeNull();
    await closeJobs(join(job.root, 'jobs'));
    expect([await job.result, identify(Number(job.output()))]).toEqual([null, null]);
  });

  test('cannot look into a process outside it, nor into another sandbox', async ({ expect }) => {
    const other = await jobOf('echo $$; until [ -e done ]; do sleep 0.1; done');
    await until(() => other.output() !== '');
    const look =
      'for part in environ root/etc/passwd; do cat /proc/$pid/$part >/dev/null 2>&1 && echo $pid $part; done';
    const job = await jobOf(`for pid in ${process.pid} ${Number(other.output())} $PPID; do ${look}; done; echo none`);
    await job.result;
    writeFileSync(join(other.cwd, 'done'), '');
    await other.result;
    expect(job.output()).toBe('none\n');
  });

  test('cannot move or uncover what is hidden, and leaves nothing where a path is missing', async ({ expect }) => {
    const attempts = [
      'mv $top $top-moved',
      'mv $top/home $top/moved',
      'unshare -rm umount -l $top/home',
      'cat ../../key',
    ];
    const script = attempts.map((attempt) => `${attempt} 2>/dev/null && echo "${attempt}"`).join('; ');
    const job = await jobOf(`top=$(cd ../../..; pwd); ${script}; ls -A ../..`, {
      ready: (root) => writeFileSync(join(root, 'home/key'), 'key'),
    });
    await job.result;
    expect([job.output(), existsSync(join(job.root, 'missing'))]).toEqual(['runs\n', false]);
  });

  test('works in a folder that a link in the hidden one leads to', async ({ expect }) => {
    const ready = (root) => {
      mkdirSync(join(root, 'disk'));
      symlinkSync('../disk', join(root, 'home/runs'));
    };
    const job = await jobOf('echo done > "$PWD/file"', { ready });
    expect(await job.result).toMatchObject({ code: 0 });
    expect(readFileSync(join(job.root, 'disk/work/file'), 'utf8')).toBe('done\n');
  });

  test("has the loader's variables, which bwrap itself does not get", async ({ expect }) => {
    const job = await jobOf('echo $LD_PRELOAD', { env: { LD_PRELOAD: '/no/such.so' } });
    await job.result;
    expect(job.output().match(/cannot be preloaded|^\/no\/such\.so$/gm)).toEqual([
      'cannot be preloaded',
      '/no/such.so',
    ]);
  });
});

test.runIf(hasBubblewrap && process.getuid() === 0)('a user who is not root is confined too', async ({ expect }) => {
  const root = mkdtempSync(join(tmpdir(), 'autoresearch-nobody-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  chmodSync(root, 0o777);
  const asNobody = (argv) =>
    spawnSync(argv[0], argv.slice(1), {
      cwd: root,
      uid: 65534,
      gid: 65534,
      env: { PATH },
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    });
  asNobody(['sh', '-c', 'mkdir keys work; echo key > keys/id']);
  const layout = layOut('read', [
    { path: join(root, 'keys'), access: 'none' },
    { path: join(root, 'work'), access: 'write' },
  ]);
  const sandbox = await openSandbox({ PATH });
  process.seteuid(65534);
  const { wrapper } = sandbox.wrap(layout, root, {});
  process.seteuid(0);
  const { stdout, stderr } = asNobody([...wrapper.argv, 'sh', '-c', 'cat keys/id; touch file work/file; ls . work']);
  expect(stdout, stderr).toBe('.:\nkeys\nwork\n\nwork:\nfile\n');
});
