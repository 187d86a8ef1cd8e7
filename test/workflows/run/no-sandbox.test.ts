import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openSandbox } from '../../../src/adapters/sandbox/index.js';
import { sandbox } from '../../support/sandbox.js';

const BOTH_FIXES = /No sandbox can start: .*Operation not permitted.*(user namespaces|other sandbox).*sandbox: off/s;

/** A user on whose machine the sandbox's program is refused, as it is in a container. */
function unableToConfine() {
  const box = sandbox({ config: { sandbox: 'guard' } });
  for (const name of ['bwrap', 'sandbox-exec']) {
    box.write({ [`../bin/${name}`]: '#!/bin/sh\necho Operation not permitted >&2; exit 1\n' });
    chmodSync(`${box.folder}/bin/${name}`, 0o755);
  }
  box.env.PATH = `${box.folder}/bin:${box.env.PATH}`;
  return box;
}

test('where no sandbox can start, no kind of run begins, and `sandbox: off` lets it', async () => {
  const box = unableToConfine();
  box.write({ 'research.md': '# Goal\n' });
  for (const args of [['start', '10'], ['start', '10', '-c'], ['batch'], ['optimize'], ['prd', 'an idea']]) {
    const { exitCode, stderr } = await box.cli(args);
    expect([args, exitCode, stderr]).toEqual([args, 2, expect.stringMatching(BOTH_FIXES)]);
  }
  expect((await box.cli(['doctor'])).stdout).toMatch(BOTH_FIXES);
  expect([box.calls(), box.git('branch', '--list', 'autoresearch*')]).toEqual([[], '']);

  box.configure({ sandbox: 'off' });
  expect(await box.start()).toMatchObject({ status: 'completed' });
});

test('the demo does without one', async () => {
  const box = unableToConfine();
  expect(await box.json(['demo'], { TMPDIR: box.folder })).toMatchObject({ status: 'completed' });
});

test('a program that is missing is named, with both fixes', async () => {
  await expect(openSandbox({ PATH: '/nowhere:.' })).rejects.toThrow(/is not on PATH.*(Install|Put).*sandbox: off/s);
});
