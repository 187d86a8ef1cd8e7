// Git LFS, git-crypt, direnv and mise, each the real tool.
import { test as base, describe, expect } from 'vitest';
import { hosted } from '../../adapters/platforms/github/hosted.js';
import { HAPPY, PROJECT, SOLUTION } from '../../support/scenario.js';
import { pathWith, works } from '../../support/tools.js';
import { BRANCH, DONE, SOLVED, user, withShell } from './user.js';

const test = base.concurrent;
const stopped = (text) => ({ status: 'failed', agentCalls: 0, reason: expect.stringContaining(text) });

describe.runIf(works('git lfs version'))('Git LFS', () => {
  const TRACK =
    "git lfs install; git lfs track '*.bin'; echo old data > old.bin; git add .gitattributes old.bin; git commit -qm lfs";
  const gates = { test: 'grep -q "old data" old.bin && { test ! -e src/sub.js || grep -q "new data" new.bin; }' };
  const sh = 'grep -q "old data" old.bin && echo new data > new.bin && git add -A && git stash -q && git stash pop -q';

  test("content is there for agents and gates, though the user's clone has only pointers", async () => {
    const box = user({ sh, config: { gates }, env: { GIT_LFS_SKIP_SMUDGE: '1' } });
    box.sh(TRACK);
    box.reclone('');
    expect(box.read('old.bin')).toContain('oid sha256');
    expect(await box.start()).toMatchObject(DONE);
    expect(box.shipped()).toEqual(['A new.bin', ...SOLVED]);
    expect(box.delivered('new.bin')).toContain('oid sha256');
  });

  test('content reaches the remote before the change does', async (context) => {
    const { box, hub } = await hosted(context, {
      config: { gates },
      script: { ...HAPPY, implement: { write: SOLUTION, sh } },
    });
    withShell(box).sh(
      `${TRACK.replace('install', 'install --local')}; git push -q --no-verify ${hub.repository.dir} main`,
    );
    const config = box.read('.git/config');
    const seen = [];
    hub.before = (name) => void (name === 'git/push' && seen.push(...hub.largeFiles.values()));
    expect(await box.start()).toMatchObject(DONE);
    expect(seen).toContain('new data\n');
    expect(box.read('.git/config')).toBe(config);
  });

  test('a pointer with no content goes to the fixer', async () => {
    const box = user({ sh: 'echo lost > lost.local; git lfs pointer --file=lost.local > new.bin' });
    box.sh(TRACK);
    expect(await box.start()).toMatchObject({ status: 'completed', agentCalls: 3 });
    expect(box.calls()[1].prompt).toContain('new.bin: it holds an LFS pointer');
  });

  test('content that cannot be had stops the run before any call', async () => {
    const box = user();
    box.sh(`${TRACK}; rm -r .git/lfs/objects old.bin`);
    expect(await box.start()).toMatchObject(stopped('old.bin'));
  });

  test('so does a missing git-lfs', async () => {
    const box = user();
    box.sh(
      `${TRACK}; git lfs uninstall; mkdir ../bin
      for tool in git node sh bwrap sandbox-exec; do ! command -v $tool || ln -s $(command -v $tool) ../bin; done`,
    );
    expect(await box.json(['start', '10'], { PATH: `${box.folder}/bin` })).toMatchObject(stopped('git-lfs'));
  });
});

describe.runIf(works('git-crypt --version'))('git-crypt', () => {
  const CRYPT = `git-crypt init; echo '*.key filter=git-crypt diff=git-crypt' > .gitattributes; echo plain old > old.key
    git add .gitattributes old.key; git commit -qm crypt`;

  test('agents and gates see the plain text, and a new secret is committed encrypted', async () => {
    const sh =
      'echo plain new > new.key && git stash -qu && git stash pop -q && test -z "$(git status --porcelain old.key)"';
    const box = user({ sh, config: { gates: { test: 'grep -q "plain old" old.key' } } });
    box.sh(CRYPT);
    expect(await box.start()).toMatchObject(DONE);
    expect(box.shipped()).toEqual(['A new.key', ...SOLVED]);
    expect(box.delivered('new.key')).toMatch(/^\0GITCRYPT\0/);
  });

  test.for([
    ['its attribute is removed', '', ': > .gitattributes; echo plain more >> old.key'],
    ['the repository is locked', 'git-crypt lock --force', 'echo plain new > new.key'],
    ['it is renamed', '', 'git mv old.key old.key.txt'],
    ['it is copied into another file', '', '(echo "# Keys"; cat old.key) > notes.key.txt'],
    [
      'it is moved and edited',
      'seq -f "plain line %g" 5 > old.key; git commit -qam more',
      'sed s/5/6/ old.key > a.key.txt; rm old.key',
    ],
  ])('no secret is committed in the clear where %s', async ([, before, sh]) => {
    const box = user({ sh });
    box.sh(`${CRYPT}; ${before}`);
    await box.start('2');
    expect(box.calls()[1].prompt).toMatch(/\.key(\.txt)?: it would be committed unencrypted/);
    expect(box.sh(`git grep -l plain ${BRANCH} || true`)).toBe('');
  });
});

describe.runIf(works('direnv version'))('direnv', () => {
  const files = { ...PROJECT, '.envrc': 'export MODE=test DATA=$PWD/data\nPATH_add bin\n', 'data/n': '1' };
  const gates = { test: 'test "$MODE" = test -a "$DATA" = "$PWD/data" && direnv exec . true' };

  test("an allowed .envrc holds in the run's checkouts, also from a shell that has not loaded it", async () => {
    const box = user({ files, config: { gates }, sh: gates.test });
    box.sh('direnv allow');
    expect(await box.start()).toMatchObject(DONE);
  });

  test('one that is blocked stops the start', async () => {
    const box = user({ files, config: { gates } });
    expect((await box.cli(['start', '10'])).stderr).toMatch(/direnv cannot load.*is blocked[\s\S]*direnv allow/);
    expect(box.calls()).toEqual([]);
  });
});

describe('mise', () => {
  const env = { PATH: pathWith('mise'), MISE_OFFLINE: '1' };
  const files = { ...PROJECT, 'mise.toml': '[env]\nMODE = "test"\n[tasks.check]\nrun = "node --test"\n' };
  const config = { gates: { test: 'test "$MODE" = test && mise run check' } };
  const withMise = test.runIf(works('mise --version', env));

  withMise("a trusted mise.toml holds in the run's checkouts", async () => {
    const box = user({ files, config, env });
    box.sh('mise trust');
    expect(await box.start()).toMatchObject(DONE);
  });

  withMise('one that is not trusted stops the start', async () => {
    const box = user({ files, config, env });
    expect((await box.cli(['start', '10'])).stderr).toMatch(/mise cannot load[\s\S]*mise trust/);
    expect(box.calls()).toEqual([]);
  });
});
