import { runScript } from './shell-pool.js';

const LONGEST_MS = 20 * 60_000;

const MOST_ARGUMENTS = 200;

const attempt = (...command: string[]) =>
  runScript({ dir: '/', env: { PATH: '/usr/bin:/bin' }, commands: [command], timeoutMs: LONGEST_MS });

/** Go and Bazel make their caches read-only, and only root can delete from such a folder. Links are not followed. */
export async function makeWritable(...paths: string[]): Promise<void> {
  await attempt('find', ...paths, '-type', 'd', '!', '-perm', '-700', '-exec', 'chmod', 'u+rwx', '{}', ';');
}

/** Removes files and whole folders, given by absolute paths. On a large tree `rm` is several times faster than Node. */
export async function removeAll(...paths: string[]): Promise<void> {
  if (paths.length > MOST_ARGUMENTS) {
    for (let at = 0; at < paths.length; at += MOST_ARGUMENTS) await removeAll(...paths.slice(at, at + MOST_ARGUMENTS));
    return;
  }
  const remove = () => attempt('rm', '-rf', '--', ...paths);
  if (paths.length === 0 || (await remove()).code === 0) return;
  await makeWritable(...paths);
  const { code, stderr } = await remove();
  if (code === 0) return;
  throw new Error(stderr.toString().slice(0, 1000).trim() || `rm was stopped before it had removed ${paths[0]}.`);
}
