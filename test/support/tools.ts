import { spawnSync } from 'node:child_process';

/** Whether a shell command that needs some tool works. In CI it must, so that no test there is left out unseen. */
export function works(command, env = process.env) {
  const { status, stderr } = spawnSync('sh', ['-c', command], { env, encoding: 'utf8' });
  if (status !== 0 && process.env.CI) throw new Error(`CI lacks a tool that a test needs: ${command}\n${stderr}`);
  return status === 0;
}
