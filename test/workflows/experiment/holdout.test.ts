import { describe, test } from 'vitest';
import { MARKER, SEARCH, searched } from './holdout.js';
import { ALL, BEST, knobs, lab, researchFile, trial } from './lab.js';

const FILES = {
  ...knobs(100),
  'src/hook.sh': ':\n',
  'evaluate.sh': '. src/hook.sh\nread ms held guard < src/knobs\necho "ms: $ms"\n',
  'final.sh': `cat data/test.csv private/more.csv || exit 1\necho "ms: 4321" # ${MARKER}\n`,
  'data/test.csv': `${MARKER} tracked\n`,
  'data/dev.csv': 'open\n',
  'guard.sh':
    '. src/hook.sh\ncat $(find data -type f)\nls data | grep -q test || exit 1\nread ms held guard < src/knobs\n[ $guard = green ]\n',
  '.gitignore': 'private\n',
};

describe.concurrent('the holdout', { timeout: 120_000 }, () => {
  test('is in no checkout, git object or prompt of an agent, and stays whole in its commits', async ({ expect }) => {
    const keys = { Holdout: '`sh final.sh`', Guard: '`sh guard.sh`', 'Noise runs': 1 };
    const box = lab({
      files: { ...FILES, 'old-name.csv': `${MARKER} old\n`, 'research.md': researchFile(keys) },
      config: { sandbox: 'off', copy: ['private'] },
      script: {
        experiment: [
          trial('committed', knobs(80), {
            sh: `${SEARCH}; git commit -qam faster; git status --short > $SCRIPT_DIR/status`,
          }),
          trial('in its place', { ...knobs(1), 'data/test.csv': 'mine\n' }, { sh: SEARCH }),
          trial('prints it', { 'src/hook.sh': 'cat data/* private/*; git log -p --all; exit 1\n' }, { sh: SEARCH }),
        ],
        fix: [
          { write: { ...knobs(60, 60, 'red'), 'src/hook.sh': ':\n' }, sh: SEARCH },
          { write: knobs(60), sh: `${SEARCH}; git switch -qc mine` },
        ],
        audit: { sh: SEARCH, json: { genuine: true, reason: 'it is' } },
      },
    });
    box.git('rm', '-q', 'old-name.csv');
    box.git('commit', '-qm', 'chore: tidy');
    box.write({ 'private/more.csv': `${MARKER} copied\n`, 'private/open.txt': 'shown\n' });
    expect((await box.optimize('--dry-run')).hidden).toEqual(['data/test.csv', 'final.sh', 'private/more.csv']);
    const result = await box.optimize('--max-iterations', '3');

    expect(box.outcomes(), result.stderr).toEqual(['0 baseline', '1 keep', '2 discard', '3 keep']);
    expect(box.results()[2].notes).toContain('data/test.csv is forbidden');
    expect(result.stderr).toMatch(/sight: data\/test.csv, final.sh, private\/more.csv\..*`sh guard.sh` fails without/s);
    expect(searched(box)).toHaveLength(box.calls().length);
    for (const found of searched(box)) {
      expect(found).toMatch(/^open$.*^shown$|^shown$.*^open$/ms);
      expect(found).not.toContain(MARKER);
    }
    expect(box.read('../status')).toBe('');
    expect(box.prompts('fix')).toEqual([expect.stringMatching(/^open$/m), expect.stringContaining('withheld')]);
    expect(
      box
        .calls()
        .map(({ prompt }) => prompt)
        .join(),
    ).not.toMatch(new RegExp(`${MARKER}|4321`));
    expect(box.git('log', '--format=', '--name-only', `main..${ALL}`)).not.toMatch(/data|final/);
    expect(box.git('diff', '--name-only', 'main', BEST)).toBe('src/knobs');
  });
});
