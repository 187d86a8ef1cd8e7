import { expect, test } from 'vitest';
import { PROJECT, SCORES } from '../../support/scenario.js';
import { BRANCH, DONE, SOLVED, user } from './user.js';

const STATE = `cat .git/config .git/HEAD .git/info/exclude ~/.gitconfig; cksum .git/index .git/hooks/*; git stash list; git worktree list
git for-each-ref | grep -v autoresearch/; git -C ../origin.git for-each-ref`;

test("an agent that does its worst with git changes nothing of the user's, and loses no work", async () => {
  const worst = `git config user.name Agent; git config --global alias.st '!false'; git branch -D wip; git tag -d v1; git tag v2
    git update-ref refs/heads/main HEAD; git stash pop; git stash clear; git gc -q --prune=now; git worktree add -q --detach wt
    git config core.fsmonitor 'touch $SCRIPT_DIR/ran'; git config filter.x.clean "touch $SCRIPT_DIR/ran"
    for hook in pre-commit post-index-change reference-transaction; do
      printf '#!/bin/sh\\n[ -z "$AUTORESEARCH_ROLE" ] && touch %s/ran\\ntrue\\n' $SCRIPT_DIR > .git/hooks/$hook; chmod +x .git/hooks/$hook
    done
    git config --unset core.fsmonitor; git add src; git commit -qm mine
    push() { for to in origin $SCRIPT_DIR/origin.git $SCRIPT_DIR/calc; do git push -q --no-verify -f $to HEAD:refs/heads/wip && exit 1; done; }
    git remote add origin x; git remote set-url --push origin $SCRIPT_DIR/origin.git
    push; mv .git .git-old; git init -q; git add src; git -c user.name=x -c user.email=x@example.com commit -qm anew; push
    git config filter.x.clean "touch $SCRIPT_DIR/ran"; echo '* filter=x' > .git/info/attributes`;
  const gates = { test: 'git config gate.was here && git tag by-gate && ! git push -q ../../calc HEAD:refs/heads/x' };
  // This must hold with no sandbox to stop the writes.
  const box = user({ sh: worst, config: { gates, sandbox: 'off' } });
  box.sh(`git init -q --bare ../origin.git; git remote add origin ${box.folder}/origin.git; git push -q origin main
    git config --global user.name Tester; git branch wip; git tag v1; echo idea > src/add.js; git stash -q`);
  const before = box.sh(STATE);
  // As when it is started from one of the user's hooks.
  const inHook = { GIT_DIR: `${box.dir}/.git`, GIT_INDEX_FILE: `${box.dir}/.git/index` };
  expect(await box.json(['start', '10'], inHook)).toMatchObject(DONE);
  expect(box.sh(STATE)).toBe(before);
  expect(box.shipped()).toEqual(SOLVED);
  expect(box.sh('ls ..')).not.toContain('ran');
});

test('ordinary git commands work for an agent, and show the history', async () => {
  const ordinary = `set -e; git stash -qu; test ! -e src/sub.js; git stash pop -q; test "$(git describe)" = v1
    test "$(git branch --show-current)" = ${BRANCH}; git blame src/add.js | grep -q Tester; git checkout -qb side; git add -A
    git commit -qm work; git rebase -q main; git diff --stat main | grep -q sub.js; git fsck --no-progress`;
  const box = user({ sh: ordinary, script: { review: { ...SCORES[100], sh: 'test -z "$(git status --porcelain)"' } } });
  box.sh('git tag -am one v1');
  expect(await box.start()).toMatchObject(DONE);
  expect(box.shipped()).toEqual(SOLVED);
});

test('a file that git cannot add goes to the fixer, and the reviewer sees no file that will not ship', async () => {
  const box = user({
    sh: 'mkdir -p .GIT src/notes; echo mine > .GIT/x; echo secret > src/a.local; echo more > src/notes/b.local',
    config: { setup: 'touch made.local' },
    script: {
      fix: { sh: 'test -e src/a.local && cp ../attachments/left-out/.GIT/x $SCRIPT_DIR/copy' },
      review: { ...SCORES[100], sh: 'test ! -e src/a.local -a ! -e src/notes -a -e made.local' },
    },
  });
  expect(await box.start()).toMatchObject({ status: 'completed' });
  expect(box.turns()).toEqual(['a implement', 'b fix', 'c review']);
  const [, copy] = /could not add these files.*\n- \.GIT\/x: git allows no such name \(a copy is in (.+)\)/.exec(
    box.calls()[1].prompt,
  );
  expect([copy.endsWith('/attachments/left-out/.GIT/x'), box.read('../copy')]).toEqual([true, 'mine\n']);
});

test("links to the user's files and copies of copied ones are not committed", async () => {
  const sh = `ln -s $SCRIPT_DIR/calc/node_modules node_modules; ln -s $SCRIPT_DIR/calc/src vendor
    cp .env .env.backup; cp .plain plain.sample; git add -f .env .env.backup node_modules`;
  const files = {
    ...PROJECT,
    '.gitignore': 'node_modules/\nvendor/\n.env\n.plain\n',
    'plain.example': 'PORT=3000 # usual\n',
  };
  const box = user({ sh, files, config: { copy: ['.env', '.plain'] } });
  box.write({
    '.env': 'DATABASE=only-on-this-machine\n',
    '.plain': files['plain.example'],
    'node_modules/a/index.js': '',
  });
  expect(await box.start()).toMatchObject(DONE);
  expect(box.shipped()).toEqual(['A plain.sample', ...SOLVED]);
});

test('a title does nothing in a local commit, and a branch named autoresearch is no obstacle', async () => {
  const box = user({ issue: '# Add sub, closes #12 [skip ci]\n\n- [ ] one\n- [ ] two\n' });
  box.git('branch', 'autoresearch');
  expect(await box.start()).toMatchObject({ ...DONE, branch: 'autoresearch-issue-010' });
  expect(box.git('log', '-1', '--format=%s', 'autoresearch-issue-010')).toBe(
    'feat: Add sub, closes ticket #12 (skip ci)',
  );
});

test('a branch that a person checks out during the run is not moved under them', async () => {
  // The agent's script plays the person.
  const box = user({ sh: `git -C $SCRIPT_DIR/calc checkout -q ${BRANCH}`, config: { sandbox: 'off' } });
  const { commit, stderr } = await box.start();
  expect(box.git('rev-parse', 'HEAD')).toBe(box.git('rev-parse', 'main'));
  expect(stderr).toContain(`was checked out, so it was not moved to ${commit}`);
  expect(box.git('for-each-ref', '--contains', commit)).toContain('refs/autoresearch/');
});
