import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';

/** Whether a shell command that needs some tool works. In CI it must, so that no test there is left out unseen. */
export function works(command, env = process.env) {
  const { status, stderr } = spawnSync('sh', ['-c', command], { env, encoding: 'utf8' });
  if (status !== 0 && process.env.CI) throw new Error(`CI lacks a tool that a test needs: ${command}\n${stderr}`);
  return status === 0;
}

/** A PATH with these programs first, where `.ci/run` has installed them. The rest of that folder would hide the system's. */
export function pathWith(...names) {
  const dir = mkdtempSync(join(process.env.AUTORESEARCH_TEST_ROOT, 'bin-'));
  for (const name of names) {
    const program = join(process.env.AUTORESEARCH_TEST_TOOLS ?? dir, name);
    if (existsSync(program)) symlinkSync(program, join(dir, name));
  }
  return `${dir}:${process.env.PATH}`;
}
