// Repositories and git settings of every shape.
import { test as base, expect } from 'vitest';
import { duringCi, hosted } from '../../adapters/platforms/github/hosted.js';
import { PROJECT, SOLUTION } from '../../support/scenario.js';
import { pathWith, works } from '../../support/tools.js';
import { BRANCH, DONE, SOLVED, user, withShell } from './user.js';

const test = base.concurrent;
const newest = { PATH: pathWith('git') };
const hasNewGit = works('git help --config | grep -q "hook.<event>.enabled"', newest);

test.for([
  ['sparse', '--sparse', 'test -e far/away.txt'],
  ['shallow', '--depth 1', 'git log | grep -q second'],
  ['partial', '--filter=blob:none', 'git show HEAD~:far/away.txt | grep -q first'],
  ['sparse, shallow and without trees', '--sparse --depth 1 --filter=tree:0', 'git log -p | grep -q second'],
])('the whole tree is judged where the clone is %s', async ([, flags, sh]) => {
  const gates = { test: 'grep -q second far/away.txt && node --test' };
  const box = user({ sh, config: { gates }, files: { ...PROJECT, 'far/away.txt': 'first\n' } });
  box.commit({ 'far/away.txt': 'second\n' }, 'second');
  box.reclone(flags);
  const before = box.sh('cat .git/config; ls');
  expect(await box.start()).toMatchObject(DONE);
  expect([box.shipped(), box.sh('cat .git/config; ls')]).toEqual([SOLVED, before]);
});

test('a config file that a sparse checkout hides is asked for', async () => {
  const box = user();
  box.sh('git add .autoresearch/config.yaml; git commit -qm config; git sparse-checkout set src');
  expect((await box.cli(['start', '10'])).stderr).toContain('git sparse-checkout add .autoresearch');
});

test('no setting for files, the index or commits changes the result', async () => {
  const settings = `core.autocrlf=true core.safecrlf=true core.ignoreStat=true core.splitIndex=true core.untrackedCache=true
    feature.manyFiles=true core.fsmonitor=false.sh core.ignoreCase=true core.symlinks=false core.eol=crlf color.ui=always
    i18n.commitEncoding=GBK diff.noprefix=true diff.external=false status.showUntrackedFiles=no clean.requireForce=true
    safe.bareRepository=explicit core.bigFileThreshold=1 init.defaultBranch=trunk user.useConfigOnly=true`;
  const gates = { test: 'sh test/run.sh' };
  const files = { ...PROJECT, 'test/run.sh': 'set -e\nnode --test\n' };
  const box = user({
    files,
    config: { gates },
    issue: '# 减法\n\n- [ ] one\n- [ ] two\n',
    sh: 'git add -A && git commit -qm x',
  });
  for (const setting of settings.split(/\s+/)) box.git('config', '--global', ...setting.split('='));
  const before = box.sh('ls .git');
  expect(await box.start()).toMatchObject(DONE);
  expect([box.shipped(), box.sh('ls .git')]).toEqual([SOLVED, before]);
  expect(box.git('cat-file', 'commit', BRANCH)).toMatch(/\+0000\n\nfeat: 减法/);
});

test.runIf(hasNewGit).for([
  ['reftable', { GIT_DEFAULT_REF_FORMAT: 'reftable' }],
  ['SHA-256', { GIT_DEFAULT_HASH: 'sha256' }],
])('a %s repository works, and no hook in its config runs for our own steps', async ([, env]) => {
  const box = user({ env: { ...newest, ...env }, sh: 'git stash -qu && git stash pop -q && git log main' });
  box.sh(`git config hook.spy.command 'touch ${box.folder}/ran; false'
    for event in reference-transaction post-index-change post-checkout post-commit; do git config --add hook.spy.event $event; done
    git config hook.sign.event commit-msg; git config hook.sign.command 'echo "Seen-by: hook" >>'`);
  expect(await box.start()).toMatchObject(DONE);
  expect(box.sh('ls ..')).not.toContain('ran');
  expect(box.git('log', '-1', '--format=%B', BRANCH)).toContain('Seen-by: hook');
});

test("a run from the user's own linked worktree works", async () => {
  const box = user();
  box.sh('git worktree add -q ../side; cp -r .autoresearch ../side');
  expect(await box.start('-p', '../side')).toMatchObject(DONE);
});

test("another person's commit outlives pull.twohead=ours, on a forge that has a branch named autoresearch", async (context) => {
  const { box, hub } = await hosted(context);
  withShell(box).sh('git config pull.twohead ours; git config remote.origin.mirror true');
  hub.repository.git('branch', 'autoresearch', 'main');
  duringCi(hub, () => hub.repository.commit('main', { 'theirs.txt': 'kept\n' }));
  expect(await box.start()).toMatchObject({ ...DONE, branch: 'autoresearch-issue-010' });
  expect(hub.repository.git('ls-tree', '-r', '--name-only', 'main').split('\n')).toEqual(
    expect.arrayContaining(['theirs.txt', ...Object.keys(SOLUTION)]),
  );
});
