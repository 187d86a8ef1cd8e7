import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A branch may be deleted, or be in the middle of a move, while it is read. */
function tipsIn(dir) {
  const heads = join(dir, 'refs/heads');
  try {
    return readdirSync(heads, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && !entry.name.endsWith('.lock'))
      .map((entry) => [entry.name, readFileSync(join(entry.parentPath, entry.name), 'utf8').trim()]);
  } catch {
    return [];
  }
}

/**
 * A CI service for the bare repository in `dir`. Every commit that is pushed gets a job, which `post` tells the forge of.
 * A job is `{ branch, commit, tree, files, ahead, startedAt, result }`, where `ahead` counts its commits that main lacks.
 * Set `isDue(job)` to say when one ends, and `passes(job)` to say how.
 */
export function playCi(dir, post, { onTestFinished }) {
  const git = (...args) => execFileSync('git', ['--git-dir', dir, ...args], { encoding: 'utf8' }).trim();
  const jobs = new Map();
  const ci = {
    git,
    isDue: () => true,
    passes: () => true,
    jobs: () => [...jobs.values()],
    resultOf: (commit) => jobs.get(commit)?.result,
    /** Commits that no branch is at any more are left out. */
    running: () => tipsIn(dir).flatMap(([, tip]) => (jobs.get(tip)?.result === 'pending' ? jobs.get(tip) : [])),
    /** What main has been at since its first commit, oldest first. */
    landed: () =>
      git('log', '--first-parent', '--reverse', '--format=%T %s', 'main')
        .split('\n')
        .slice(1)
        .map((line) => ({ tree: line.slice(0, 40), subject: line.slice(41) })),
    hasPassed: (tree) =>
      ci.jobs().some((job) => job.tree === tree && job.branch !== 'main' && job.result === 'success'),
  };
  const tell = (job, result) => post(job.commit, Object.assign(job, { result }).result);
  const turn = async () => {
    for (const [branch, commit] of tipsIn(dir).filter(([, tip]) => !jobs.has(tip))) {
      const [tree, files] = [git('rev-parse', `${commit}^{tree}`), git('ls-tree', '--name-only', commit).split('\n')];
      const ahead = Number(git('rev-list', '--count', commit, '^main'));
      jobs.set(commit, { branch, commit, tree, files, ahead, startedAt: performance.now() });
      await tell(jobs.get(commit), 'pending');
    }
    const due = ci.jobs().filter((job) => job.result === 'pending' && (job.branch === 'main' || ci.isDue(job)));
    for (const job of due) await tell(job, ci.passes(job) ? 'success' : 'failure');
  };
  let isOver = false;
  const turning = (async () => {
    for (; !isOver; await new Promise((resolve) => setTimeout(resolve, 100))) await turn();
  })();
  onTestFinished(() => {
    isOver = true;
    return turning;
  });
  return ci;
}
