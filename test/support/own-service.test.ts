import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { serviceFor } from './own-service.js';

async function idleWith(argument) {
  const child = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)', argument], { env: {} });
  onTestFinished(() => void child.kill());
  await once(child, 'spawn');
  return child.pid;
}

test("a test's processes are those that work in its folder, not a sandbox that only mounts it", async (context) => {
  const { root, processes } = serviceFor(context);
  const supervisor = await idleWith(`${root}/home/runs/1/jobs`);
  await idleWith(root);
  expect(processes().map(({ pid }) => pid)).toEqual([supervisor]);
});
