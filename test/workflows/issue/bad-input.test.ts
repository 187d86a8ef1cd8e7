import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { ISSUE_FILE, sandbox } from '../../support/sandbox.js';

/** Bad input must not start the service, so each case has a home of its own to look into. */
async function refusal(box, args, env = {}) {
  const home = join(box.folder, 'home');
  const { exitCode, stdout, stderr } = await box.cli(args, { AUTORESEARCH_HOME: home, ...env });
  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: '' });
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(existsSync(join(home, 'database'))).toBe(false);
  return stderr;
}

test('a missing issue, an unknown agent and a bad config are reported together, each with its fix', async () => {
  const box = sandbox({ config: { budgit: { usd: 1 } } });
  const stderr = await refusal(box, ['start', '8', '-a', 'clod']);
  expect(stderr).toMatch(/No issue 8 .*found 10[\s\S]*issue-008/);
  expect(stderr).toMatch(/budgit[\s\S]*budget/);
  expect(stderr).toMatch(/clod[\s\S]*claude/);
});

test('a folder that is no repository is refused, with the command that makes it one', async () => {
  const box = sandbox();
  expect(await refusal(box, ['start', '10', '-p', box.folder])).toMatch(/not in a git repository[\s\S]*git init/);
});

test('with no agent installed, the refusal says how to install one', async () => {
  const box = sandbox({ agents: [] });
  const bin = join(box.folder, 'bin');
  mkdirSync(bin);
  symlinkSync(process.execPath, join(bin, 'node'));
  symlinkSync(which.sync('git'), join(bin, 'git'));
  expect(await refusal(box, ['start', '10'], { PATH: bin })).toMatch(/No agent[\s\S]*npm install/);
});

test('bad usage is refused, naming what is wrong', async () => {
  const box = sandbox();
  expect(await refusal(box, ['start'])).toContain("missing required argument 'issue'");
  expect(await refusal(box, ['strat', '10'])).toContain('Did you mean start?');
  expect(await refusal(box, ['start', '10', 'many'])).toContain('many');
  expect(await refusal(box, ['logs', '10'])).toContain('There is no run "10"');
});

test('an issue that another tool has completed is closed', async () => {
  const box = sandbox();
  box.write({ [ISSUE_FILE]: `${box.read(ISSUE_FILE)}\n---\n\n## 自动处理结果\n\n- **评分**: 90/100\n` });
  expect(await box.cli(['start', '10'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('--again') });
});
