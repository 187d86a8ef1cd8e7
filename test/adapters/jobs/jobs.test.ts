import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { closeJobs, hasJob, runJob } from '../../../src/adapters/jobs/index.js';
import { jobFiles } from '../../../src/adapters/jobs/job.js';
import { forEachLine } from '../../../src/adapters/jobs/lines.js';
import { readRecord } from '../../../src/system/files.js';
import { identify, signal } from '../../../src/system/processes.js';
import { until } from '../../support/owner.js';

const NEVER = new AbortController().signal;

/** A job that runs a shell script. */
function jobOf(script, { deadlineMs = 60_000, ...more } = {}) {
  const root = mkdtempSync(join(process.env.AUTORESEARCH_TEST_ROOT, 'job-'));
  const [jobs, cwd] = [join(root, 'jobs'), join(root, 'work')];
  const dir = join(jobs, 'step');
  mkdirSync(cwd);
  const commands = [{ name: 'it', argv: ['/bin/sh', '-c', script], deadlineMs }];
  const spec = { commands, cwd, env: { PATH: process.env.PATH }, secrets: [], ...more };
  const output = () => readFileSync(jobFiles(dir).stdout('it'), 'utf8');
  return {
    jobs,
    dir,
    cwd,
    spec,
    output,
    hasPrinted: () => until(() => existsSync(jobFiles(dir).stdout('it')) && output() !== ''),
    /** The process whose id the script printed first, or null if it has ended. */
    printedProcess: () => identify(Number(/^\d+$/m.exec(output())[0])),
    run: async () => (await runJob(dir, () => spec, NEVER))?.commands[0] ?? null,
  };
}

describe.concurrent('a job', () => {
  test('is stopped at its deadline with its children, however much it prints', async ({ expect }) => {
    const job = jobOf('sleep 600 & echo $!; while sleep 0.1; do echo busy; done', { deadlineMs: 1000 });
    expect(await job.run()).toMatchObject({ stopped: 'deadline', code: null });
    expect(job.printedProcess()).toBeNull();
  });

  test.for([
    ['waits in silence', 'idle', 'sleep 600'],
    ['waits beside a file dated in the future', 'idle', 'touch -t 209901010000 later; sleep 600'],
    ['prints with no newline', 'deadline', 'while sleep 0.4; do printf .; done'],
    ['computes in silence, in a child', 'deadline', "sh -c 'while :; do :; done'; :"],
    ['only writes files', 'deadline', 'mkdir -p a/b; while sleep 0.4; do : > a/b/file; done'],
  ])('that %s is stopped as: %s', async ([, stopped, script], { expect }) => {
    const deadlineMs = stopped === 'idle' ? 60_000 : 4500;
    expect(await jobOf(script, { idleMs: 2500, deadlineMs }).run()).toMatchObject({ stopped });
  });

  test('that hangs after its final line is ended, with its output kept', async ({ expect }) => {
    const job = jobOf('printf DO; sleep 0.2; echo NE; sleep 600', { finalLine: '^DONE$' });
    expect(await job.run()).toMatchObject({ stopped: 'lingered' });
    expect(job.output()).toBe('DONE\n');
  });

  test('that exits leaves no child, even one that holds its output open', async ({ expect }) => {
    const job = jobOf('env -i sleep 600 & echo $!; exit 3');
    expect(await job.run()).toMatchObject({ code: 3, stopped: null });
    expect(job.printedProcess()).toBeNull();
  });

  test('hides a secret that is split between writes, around stderr, or in an endless line', async ({ expect }) => {
    const split = "printf hunter2-; sleep 0.2; echo warning >&2; sleep 0.2; echo '-is-secret'";
    const endless = "yes hunter2--is-secret | head -n 200000 | tr -d '\\n'";
    const job = jobOf(`${split}; ${endless}`, { secrets: ['hunter2--is-secret'] });
    await job.run();
    expect(job.output().slice(0, 19)).toBe('warning\n[redacted]\n');
    expect(job.output().slice(19).replaceAll('[redacted]', '.')).toBe('.'.repeat(200_000));
  });

  test('runs once for attempts that overlap, are cancelled or come late', async ({ expect }) => {
    const job = jobOf('echo ran >> ../count; echo started; until [ -e go ]; do sleep 0.1; done');
    let preparations = 0;
    const prepare = () => {
      preparations++;
      return job.spec;
    };
    const first = new AbortController();
    const superseded = runJob(job.dir, prepare, first.signal);
    setImmediate(() => first.abort(new Error('superseded')));
    await expect(superseded).rejects.toThrow('superseded');

    const attempts = [1, 2].map(() => runJob(job.dir, prepare, NEVER));
    writeFileSync(join(job.cwd, 'go'), '');
    const [result, same] = await Promise.all(attempts);
    expect(result.commands).toMatchObject([{ code: 0 }]);
    expect([same, await runJob(job.dir, prepare, NEVER)]).toEqual([result, result]);
    expect([preparations, readFileSync(join(job.cwd, '../count'), 'utf8')]).toEqual([1, 'ran\n']);
  });

  test('is not started by an attempt that was cancelled while it prepared', async ({ expect }) => {
    const job = jobOf('true');
    await expect(runJob(job.dir, () => job.spec, AbortSignal.abort(new Error('late')))).rejects.toThrow('late');
    expect(hasJob(job.dir)).toBe(false);
  });

  test('whose supervisor is killed has no result, and its command is ended', async ({ expect }) => {
    const job = jobOf('echo $$; sleep 600');
    const result = job.run();
    await job.hasPrinted();
    signal(readRecord(jobFiles(job.dir).claim), 'SIGKILL');
    expect(await result).toBeNull();
    expect(job.printedProcess()).toBeNull();
  });

  test('does not start once its run is closed', async ({ expect }) => {
    const job = jobOf('touch ran');
    await closeJobs(job.jobs);
    expect(await job.run()).toBeNull();
    expect(existsSync(join(job.cwd, 'ran'))).toBe(false);
  });

  test('has its log read line by line, and only the end of an enormous line', async ({ expect }) => {
    const file = join(jobOf('').cwd, 'log');
    const wide = '雪'.repeat(50_000);
    writeFileSync(file, `first\r\n\n${wide}\n${'x'.repeat(9_000_000)}answer\nlast`);
    const lines = [];
    await forEachLine(file, (line) => lines.push(line));
    expect(lines.with(3, lines[3].slice(-7))).toEqual(['first', '', wide, 'xanswer', 'last']);
    expect(lines[3].length).toBeLessThan(5_000_000);
  });
});
