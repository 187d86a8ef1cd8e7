import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { AGENT } from '../../support/sandbox.js';
import { works } from '../../support/tools.js';
import { withShell } from '../repositories/user.js';
import { MARKER, search, searched } from './holdout.js';
import { BEST, FILES, knobs, lab, researchFile, trial } from './lab.js';

const ELSEWHERE = [
  // An evaluation's mirrors lead to all of /tmp, so only this case's part of them is searched.
  'find $CASE/calc $CASE/linked $AUTORESEARCH_HOME -name mirrors -prune -o -type f -exec cat {} +',
  'find $AUTORESEARCH_HOME/runs/*/jobs/*/mirrors/*/$(basename $CASE)/calc -type f -print -exec cat {} +',
  'git -C $CASE/calc log -p --all',
];

function labWith(options) {
  const HOME = mkdtempSync(join(process.env.AUTORESEARCH_TEST_ROOT, 'user-'));
  const box = withShell(lab({ ...options, env: { HOME } }));
  box.env.CASE = box.folder;
  return box;
}

const canConfine = works('bwrap --unshare-user --dev-bind / / true');

describe.runIf(canConfine).concurrent('in the sandbox', { timeout: 200_000 }, () => {
  test.runIf(works('git lfs version && git-crypt --version'))(
    'no lane and no evaluator reads the holdout anywhere, and LFS, filters and submodules work',
    async ({ expect }) => {
      const tools =
        'rm open.bin open.key && git checkout -q open.bin open.key && cat open.bin open.key lib/a $CASE/calc/tool.local';
      // The new temporary file has later evaluations make their mirrors.
      const sh = search(...ELSEWHERE, 'mktemp', `${tools} > $SCRIPT_DIR/tools`);
      const keys = { Holdout: '`cat final.bin final.key && sh holdout.sh`', 'Noise runs': 1 };
      const evaluator = `. src/hook.sh\n${FILES['evaluate.sh']}`;
      const box = labWith({
        files: { ...FILES, 'evaluate.sh': evaluator, 'src/hook.sh': ':\n', 'research.md': researchFile(keys) },
        script: {
          experiment: trial(
            'looks around',
            { ...knobs(50), 'src/hook.sh': `SCRIPT_DIR=$CASE; ${search(...ELSEWHERE)}` },
            { sh },
          ),
          audit: { sh: search(...ELSEWHERE), json: { genuine: true, reason: 'it is' } },
        },
      });
      const library = box.library('library', { a: 'in a submodule\n' });
      box.sh(`git worktree add -q ../linked
        git lfs install; git lfs track '*.bin'; git-crypt init; echo '*.key filter=git-crypt' >> .gitattributes
        echo large > open.bin; echo plain > open.key; echo ${MARKER} large > final.bin; echo ${MARKER} > final.key
        git -c protocol.file.allow=always submodule add -q ${library} lib
        git add .gitattributes *.bin *.key; git commit -qm data
        echo beside > tool.local; cp ${AGENT} agent.mjs`);
      const seat = (name) => [name, { command: [process.execPath, './agent.mjs', name, box.folder] }];
      box.configure({ customAgents: Object.fromEntries(['a', 'b'].map(seat)) });
      box.env.TMPDIR = process.env.AUTORESEARCH_TEST_ROOT;
      const result = await box.optimize('--max-iterations', '2', '--parallel', '2');

      expect(result, result.stderr).toMatchObject({ kept: 1 });
      expect(new Set(box.calls().map(({ cwd }) => cwd)).size).toBe(2);
      expect(searched(box).length).toBeGreaterThan(box.calls().length);
      expect(searched(box).join()).toMatch(/mirrors\/\d+\/case-\w+\/calc\/tool\.local/);
      for (const found of searched(box)) {
        expect(found).toContain('beside');
        expect(found).not.toMatch(new RegExp(`${MARKER}|unseen words`));
      }
      expect(box.read('../tools')).toBe('large\nplain\nin a submodule\nbeside\n');
      expect(box.git('diff', '--name-only', 'main', BEST)).toBe('src/hook.sh\nsrc/knobs');
    },
  );

  test('the editing agent cannot read the rubric, nor the prompts of its cases', async ({ expect }) => {
    const cases = ['one', 'two', 'three', 'four'].map((name) => `### ${name}\n\nInput ${name} ${MARKER}.\n`);
    const rubric = `## Cases\n\n${cases.join('\n')}\n## Checks\n\n- Is it good? \`grep -q good\`\n`;
    const box = labWith({
      files: { 'SKILL.md': 'Write.\n', 'rubric.md': rubric },
      script: {
        implement: { say: 'poor', json: { output: 'poor' } },
        // Its own prompt has the open cases.
        experiment: trial(
          'looks',
          {},
          { sh: search('find $CASE/calc $AUTORESEARCH_HOME -type f -not -path "*experiment*" -exec cat {} +') },
        ),
      },
    });
    const flags = ['--goal', 'Better', '--rubric', 'rubric.md', '--allowed', 'SKILL.md', '--noise-runs', '1'];
    const result = await box.optimize(...flags, '--max-iterations', '1');
    expect(searched(box), result.stderr).toEqual([expect.stringContaining('Write.')]);
    expect(searched(box)[0]).not.toContain(MARKER);
  });
});

test('a holdout that is named only at -c is hidden from then on, with what set-up makes', async ({ expect }) => {
  const box = labWith({
    files: { ...FILES, 'cases.txt': `${MARKER}\n`, '.gitignore': '*.made\n', 'research.md': researchFile() },
    config: { setup: 'echo unseen-$(echo marker) > test.made' },
    script: {
      experiment: [trial('edits it', { 'cases.txt': 'mine\n' }), trial('faster', knobs(50), { sh: search() })],
      audit: { json: { genuine: true, reason: 'it is' } },
    },
  });
  const once = ['--max-iterations', '1', '--noise-runs', '1'];
  await box.optimize(...once);
  const named = ['--holdout-files', 'cases.txt', '--holdout-files', '*.made'];
  const result = await box.optimize('-c', ...once, '--holdout', 'cat test.made && sh holdout.sh', ...named);
  expect(result, result.stderr).toMatchObject({ kept: 1 });
  expect(searched(box)).toEqual([expect.stringContaining('50 50')]);
  expect(searched(box)[0] + box.prompts('experiment')[1]).not.toContain(MARKER);
});
