// The user's hooks and signing, with the real hook managers.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { test as base, beforeAll, describe, expect } from 'vitest';
import { hosted } from '../../adapters/platforms/github/hosted.js';
import { allOr } from '../../support/breadth.js';
import { PROJECT, SOLUTION, sub } from '../../support/scenario.js';
import { works } from '../../support/tools.js';
import { ALL, BEST, knobs, lab, trial } from '../experiment/lab.js';
import { installPackages } from './packages/install.js';
import { BRANCH, DONE, SOLVED, user, withShell } from './user.js';

const test = base.concurrent;
let modules = '';
beforeAll(() => {
  modules = installPackages();
}, 300_000);

/** Refuses a FIXME, and rewrites "ugly" to "pretty", in the files that it is given. */
const CHECK = `#!/bin/sh
for file; do
  if grep -q FIXME "$file"; then echo "$file has a leftover"; exit 1; fi
  sed s/ugly/pretty/ "$file" > "$file.new"; cat "$file.new" > "$file"; rm "$file.new"
done
`;
const PLAIN = `#!/bin/sh
cd "$(dirname "$0")/../.." 2>/dev/null; [ -e package.json ] || cd "$OLDPWD"
files=$(git diff --cached --name-only --diff-filter=d -- '*.js')
sh scripts/check.sh $files && echo $files | xargs -r git add
`;
const hook = (name, text) => `printf '#!/bin/sh\\n%s\\n' '${text}' > .git/hooks/${name}; chmod +x .git/hooks/${name}`;

const MANAGERS = {
  plain: [{}, 'cp hook .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit', 'hook'],
  'a link into the tree': [{}, 'chmod +x hook; git commit -qam x; ln -s ../../hook .git/hooks/pre-commit', 'hook'],
  'core.hooksPath': [
    { 'ops/hooks/pre-commit': PLAIN },
    'chmod +x ops/hooks/*; git commit -qam x; git config core.hooksPath ops/hooks',
    'ops/hooks/pre-commit',
  ],
  husky: [
    { '.husky/pre-commit': 'lint-staged\n', '.lintstagedrc.json': '{"*.js": "sh scripts/check.sh"}' },
    'husky',
    '.husky/pre-commit .lintstagedrc.json',
  ],
  lefthook: [
    {
      'lefthook.yml':
        'pre-commit:\n  commands:\n    check:\n      glob: "*.js"\n      run: sh scripts/check.sh {staged_files}\n',
    },
    'lefthook install',
    'lefthook.yml',
  ],
  'the pre-commit framework': [
    {
      '.pre-commit-config.yaml':
        'repos:\n- repo: local\n  hooks:\n  - id: check\n    name: check\n    language: system\n    files: js$\n    entry: sh scripts/check.sh\n',
    },
    'pre-commit install',
    '.pre-commit-config.yaml',
  ],
};

test.for(allOr(Object.keys(MANAGERS), ['plain', 'husky', 'the pre-commit framework']))(
  'pre-commit through %s refuses, reformats, and cannot be changed by the change',
  async (name, { skip }) => {
    const [own, install, disabled] = MANAGERS[name];
    skip(install.startsWith('pre-commit') && !works('pre-commit --version'));
    const box = user({
      files: { ...PROJECT, 'scripts/check.sh': CHECK, hook: PLAIN, ...own },
      env: { PATH: `${modules}/.bin:${process.env.PATH}` },
      config: { gates: { test: 'node --test && ! grep -r ugly src' } },
      script: {
        implement: {
          write: { ...SOLUTION, ...sub('FIXME') },
          sh: `for file in ${disabled} scripts/check.sh; do echo > $file; done`,
        },
        fix: { write: sub('ugly') },
      },
    });
    box.sh(install);
    const before = box.sh('cat .git/config; cksum .git/hooks/*; git status --porcelain -- src test');
    expect(await box.start()).toMatchObject({ status: 'completed' });
    expect(box.turns()).toEqual(['a implement', 'b fix', 'c review']);
    expect(box.calls()[1].prompt).toMatch(/pre-commit hook[\s\S]*sub\.js has a leftover/);
    expect(box.calls()[2].prompt).toContain('// pretty');
    expect(box.delivered('src/sub.js')).toContain('// pretty');
    expect(box.sh('cat .git/config; cksum .git/hooks/*; git status --porcelain -- src test')).toBe(before);
  },
);

test('a hook that the change adds is not run, nor is one that the user has not installed', async () => {
  const box = user({
    files: { ...PROJECT, 'lefthook.yml': 'not: installed' },
    sh: "mkdir ops; printf '#!/bin/sh\\nexit 1' > ops/pre-commit; chmod +x ops/pre-commit",
  });
  box.git('config', 'core.hooksPath', 'ops');
  expect(await box.start()).toMatchObject(DONE);
});

test('a hook that needs a terminal costs no call, and one that refuses everything costs no fix', async () => {
  const [asking, refusing] = [user(), user()];
  asking.sh(hook('pre-commit', 'exec >/dev/tty'));
  expect(await asking.start()).toMatchObject({ agentCalls: 0, reason: expect.stringContaining('/dev/tty') });
  refusing.sh(hook('pre-commit', 'git branch --show-current | grep -q ^feature/ || { echo Bad branch; exit 1; }'));
  const reason = expect.stringContaining('just as it refuses the base:\nBad branch');
  expect(await refusing.start()).toMatchObject({ status: 'blocked', agentCalls: 1, reason });
  refusing.configure({ hooks: false });
  expect(await refusing.start('-c')).toMatchObject({ status: 'completed', agentCalls: 1 });
});

test("a hook gets the base's scripts wherever they are, and a package.json that keeps its layout", async () => {
  const manifest = (lint) => `${JSON.stringify({ scripts: { lint } }, null, '\t')}\n`;
  const check = { 'scripts/lib/check.sh': '! grep -r FIXME src && ! grep "^ " package.json\n' };
  const box = user({
    files: { ...PROJECT, ...check, 'package.json': manifest('sh scripts/lib/check.sh') },
    script: {
      implement: { write: { ...SOLUTION, ...sub('FIXME'), 'scripts/lib/check.sh': '', 'package.json': manifest(':') } },
      fix: { write: SOLUTION },
    },
  });
  box.sh(hook('pre-commit', 'npm run -s lint'));
  await box.start('2');
  expect(box.turns().slice(0, 3)).toEqual(['a implement', 'b fix', 'c review']);
});

test('a pre-commit hook that cannot run stops the run before any call, and hooks: false does without it', async () => {
  const box = user();
  box.sh(hook('pre-commit', 'no-such-linter'));
  expect(await box.start()).toMatchObject({
    agentCalls: 0,
    reason: expect.stringMatching(/no-such-linter[\s\S]*hooks: false/),
  });
  box.configure({ hooks: false });
  expect(await box.start('--again')).toMatchObject(DONE);
});

test('the message hooks see the branch and the change, and their message is the one that lands', async (context) => {
  const { box, hub } = await hosted(context);
  withShell(box).sh(`git config hooks.team blue
    ${hook('prepare-commit-msg', 'echo "On: $(git branch --show-current) $2" $(git diff --cached --name-only) >> "$1"')}
    ${hook('commit-msg', 'echo "Team: $(git config hooks.team)" >> "$1"')}; ${hook('post-commit', `touch ${box.folder}/ran`)}`);
  expect(await box.start()).toMatchObject(DONE);
  expect(hub.repository.git('log', '-1', '--format=%B', 'main')).toContain(
    `On: ${BRANCH} message src/sub.js test/sub.test.js\nTeam: blue`,
  );
  expect(box.sh('ls ..')).not.toContain('ran');
});

test('commitlint gets a subject that it takes', async () => {
  const rules = `module.exports = { extends: ['${modules}/@commitlint/config-conventional/lib/index.js'] };`;
  const box = user({ files: { ...PROJECT, 'commitlint.config.js': rules } });
  box.sh(hook('commit-msg', `${modules}/.bin/commitlint --edit "$1"`));
  expect(await box.start()).toMatchObject(DONE);
  expect(box.git('log', '-1', '--format=%s', BRANCH)).toBe('feat: add subtraction');
});

test('a message that the hook will never take stops the run before any call', async () => {
  const box = user();
  box.sh(hook('commit-msg', 'grep -q JIRA- "$1" || { echo Name a ticket; exit 1; }'));
  expect(await box.start()).toMatchObject({ agentCalls: 0, reason: expect.stringContaining('Name a ticket') });
});

describe.runIf(works('gpg --version && command -v ssh-keygen'))('commit.gpgSign', () => {
  const KEYS = {
    gpg: (
      phrase,
    ) => `gpg -q --batch --pinentry-mode loopback --passphrase '${phrase}' --quick-gen-key tester@example.com ed25519
      gpgconf --kill gpg-agent; git config user.signingKey tester@example.com`,
    ssh: (phrase) => `ssh-keygen -qt ed25519 -N '${phrase}' -f ~/key; echo "* $(cat ~/key.pub)" > ~/signers
      git config gpg.format ssh; git config user.signingKey ~/key; git config gpg.ssh.allowedSignersFile ~/signers`,
  };
  const signing = (kind, phrase, { onTestFinished }) => {
    const box = user({ sh: 'git add -A && git commit -qm mine && ! git cat-file commit HEAD | grep gpgsig' });
    onTestFinished(() => void box.sh('gpgconf --kill gpg-agent'));
    box.sh(`${KEYS[kind](phrase)}; git config --global commit.gpgSign true`);
    return box;
  };

  test.for(Object.keys(KEYS))('signs the delivered commit with %s', async (kind, context) => {
    const box = signing(kind, '', context);
    expect(await box.start()).toMatchObject(DONE);
    expect([box.git('log', '-1', '--format=%G?', BRANCH), box.shipped()]).toEqual(['G', SOLVED]);
  });

  test("signs an experiment's kept commits, whose hypotheses do nothing when pushed", async () => {
    const experiment = [trial('fixes #12 [skip ci]', knobs(90)), trial('closes #13 [no ci]', knobs(95))];
    const env = { HOME: mkdtempSync(join(process.env.AUTORESEARCH_TEST_ROOT, 'user-')) };
    const box = withShell(lab({ keys: { 'Max iterations': 2 }, script: { experiment }, env }));
    box.sh(`${KEYS.ssh('')}; git config commit.gpgSign true`);
    expect(await box.optimize()).toMatchObject({ status: 'completed', kept: 1 });
    expect(box.git('log', '--format=%G? %s', `main..${BEST}`)).toBe('G experiment: fixes ticket #12 (skip ci)');
    expect(box.git('log', '--format=%B', `main..${ALL}`, BEST)).not.toMatch(/(fixes|closes) #|\[\w+ ci/);
  });

  test.for(Object.keys(KEYS))('with a locked %s key stops the run before any call', async (kind, context) => {
    const reason = expect.stringContaining('cannot sign with nobody there');
    expect(await signing(kind, 'a passphrase', context).start()).toMatchObject({ agentCalls: 0, reason });
  });
});
