import { execFileSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { NOT_FOUND, runScript } from '../../src/system/shell-pool.js';

const PATH = process.env.PATH;
const run = async (commands, more = {}) => {
  const { code, stdout, stderr } = await runScript({ dir: '/', env: { PATH }, commands, timeoutMs: 60_000, ...more });
  return { code, stdout: stdout.toString(), stderr: stderr.toString() };
};
const ODD = `it's "$(false)" \`x\` \\c \\0101 %s\n\n 中文 \x81 \n`;

test('arguments, variables and input arrive as they are', async () => {
  expect((await run([['printf', '%s', ODD]])).stdout).toBe(ODD);
  expect((await run([['printenv', 'A']], { env: { PATH, A: ODD, 'B C': '', OPTIND: 'x' } })).stdout).toBe(`${ODD}\n`);
  const input = `${ODD}\x001\0`.repeat(20_000);
  expect((await run([['cat']], { input })).stdout).toBe(input);
});

test('a script leaves nothing to the next: no variable, folder or unread input', async () => {
  await run([['true']], {
    dir: import.meta.dirname,
    env: { PATH, SECRET: '1' },
    input: 'echo unread\n'.repeat(50_000),
  });
  expect(await run([['pwd'], ['cat'], ['printenv', 'SECRET']])).toEqual({ code: 1, stdout: '/\n', stderr: '' });
});

test('scripts that run at once keep their own output and code, and stop at a failure', async () => {
  const codes = [3, 4, 5, 6];
  const all = await Promise.all(
    codes.map((n) => run([['sh', '-c', `printf ${n}; printf e${n} >&2; exit ${n}`], ['pwd']])),
  );
  expect(all).toEqual(codes.map((code) => ({ code, stdout: `${code}`, stderr: `e${code}` })));
});

test('a missing folder or program has its own code', async () => {
  expect((await run([['pwd']], { dir: '/no/such/folder' })).code).toBe(NOT_FOUND);
  expect((await run([['no-such-program']])).code).toBe(NOT_FOUND);
});

test('a command is ended at its timeout, and a shell that dies is replaced', async () => {
  const { code, stdout } = await run([['sh', '-c', 'echo $$; exec sleep 600']], { timeoutMs: 2000 });
  expect([code, stdout]).toEqual([null, expect.stringMatching(/^\d+\n$/)]);
  await vi.waitFor(() => expect(() => process.kill(Number(stdout), 0)).toThrow(), 20_000);
  expect((await run([['sh', '-c', 'kill $PPID; exec sleep 1']])).code).toBeNull();
  expect((await run([['true']])).code).toBe(0);
});

describe('a process that a command leaves behind', () => {
  /** Prints to `fd` once the file `go` is there, and then makes `said`, also where nobody listens any more. */
  const helper = (fd) =>
    `(trap '' PIPE; until [ -e go ]; do sleep 0.01; done; echo late >&${fd}; touch said) & echo died >&2; exit 128`;
  const newFolder = () => mkdtempSync(join(process.env.AUTORESEARCH_TEST_ROOT, 'shell-'));

  test.for([1, 2])('does not hide the end of the command by printing to %d right after it', async (fd) => {
    const dir = newFolder();
    const running = run([['sh', '-c', helper(fd)]], { dir, timeoutMs: 10_000 });
    // As in a busy worker, nothing is read until both have printed.
    execFileSync('sh', ['-c', 'sleep 0.5; touch go; until [ -e said ]; do sleep 0.01; done'], { cwd: dir });
    expect(await running).toMatchObject({ code: 128, stderr: expect.stringContaining('died') });
  });

  test.for([1, 2])('does not print to %d of a later command', async (fd) => {
    const dir = newFolder();
    expect(await run([['sh', '-c', helper(fd)]], { dir })).toEqual({ code: 128, stdout: '', stderr: 'died\n' });
    const later = [['sh', '-c', 'touch go; until [ -e said ]; do sleep 0.01; done']];
    // As many as there may be idle shells.
    const all = await Promise.all(Array.from({ length: 10 }, () => run(later, { dir })));
    expect(all).toEqual(Array(10).fill({ code: 0, stdout: '', stderr: '' }));
  });
});
