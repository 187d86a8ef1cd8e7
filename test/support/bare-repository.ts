import { execFileSync, spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

/** A real bare repository, with what a forge and the people on it do to one. */
export function bareRepository(dir) {
  const env = { PATH: process.env.PATH, HOME: dir, GIT_CONFIG_NOSYSTEM: '1', GIT_INDEX_FILE: join(dir, 'scratch') };
  const identity = ['-c', 'user.name=Tester', '-c', 'user.email=tester@example.com'];
  const run = (args, input = '') =>
    execFileSync('git', [...identity, '--git-dir', dir, ...args], { env, input, encoding: 'utf8', stdio: 'pipe' });
  const git = (...args) => run(args).trim();
  const orNull = (...args) => {
    try {
      return git(...args);
    } catch {
      return null;
    }
  };
  const merges = new Map();
  const tip = (branch) => {
    const file = join(dir, 'refs/heads', branch);
    return existsSync(file) ? readFileSync(file, 'utf8').trim() : null;
  };
  const land = (branch, tree, message, parents) => {
    const commit = git('commit-tree', tree, '-m', message, ...parents.flatMap((parent) => ['-p', parent]));
    git('update-ref', `refs/heads/${branch}`, commit);
    return commit;
  };
  git('init', '--quiet', '--bare', '--initial-branch=main', '--template=');
  return {
    dir,
    git,
    tip,
    land,
    file: (commit, path) => orNull('show', `${commit}:${path}`),
    /** Null for a conflict. */
    mergedTree(base, head) {
      if (!merges.has(base + head)) merges.set(base + head, orNull('merge-tree', '--write-tree', base, head));
      return merges.get(base + head);
    },
    /** A person pushes a commit. */
    commit(branch, files, message = 'chore: by a person') {
      const parent = tip(branch) ?? tip('main');
      git('read-tree', parent);
      for (const [path, text] of Object.entries(files)) {
        const blob = run(['hash-object', '-w', '--stdin'], text).trim();
        git('update-index', '--add', '--cacheinfo', `100644,${blob},${path}`);
      }
      return land(branch, git('write-tree'), message, [parent]);
    },
    /** One exchange of git's smart HTTP protocol. With no `input`, it is the first. */
    async serve(service, headers, input) {
      const args = [service.slice(4), '--stateless-rpc', ...(input ? [] : ['--advertise-refs']), dir];
      const child = spawn('git', args, { env: { ...env, GIT_PROTOCOL: headers['git-protocol'] ?? '' } });
      child.stdin
        .on('error', () => {})
        .end(input && headers['content-encoding'] === 'gzip' ? gunzipSync(input) : input);
      const banner = `# service=${service}\n`;
      const opening = input ? '' : `${(banner.length + 4).toString(16).padStart(4, '0')}${banner}0000`;
      return {
        status: 200,
        // On a connection that it has used before, curl would hide a lost reply by asking again.
        headers: {
          'content-type': `application/x-${service}-${input ? 'result' : 'advertisement'}`,
          connection: 'close',
        },
        raw: Buffer.concat([Buffer.from(opening), ...(await child.stdout.toArray())]),
      };
    },
  };
}
