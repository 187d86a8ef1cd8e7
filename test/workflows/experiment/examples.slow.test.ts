import { expect, test } from 'vitest';
import { example, lab, trial } from './lab.js';

const SPEED = example('speed');
const COUNTING = `export function topWords(text, limit) {
  const counts = new Map();
  for (const word of text.toLowerCase().match(/[a-z]+/g) ?? []) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)).slice(0, limit);
}
`;
// The waits make each gain and loss far larger than a busy machine's noise. With one line more than the
// original, no version here can win as a tie with less code.
const waiting = (ms, source = COUNTING) => ({
  'words.mjs': source.replace(
    '{\n',
    `{\n  if (text.length > 9999) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ${ms});\n`,
  ),
});

test('on the speed example a gain is kept, and a slower change, a wrong one, a hang and a syntax error are not', async () => {
  const fast = { 'words.mjs': COUNTING };
  const box = lab({
    files: { ...SPEED, ...waiting(900, SPEED['words.mjs']) },
    script: {
      experiment: [
        trial('count nothing', { 'words.mjs': 'export const topWords = () => [];\n' }),
        trial('count in a Map', fast),
        trial('wait', waiting(900)),
        trial('hang', waiting('Infinity')),
        trial('drop a brace', { 'words.mjs': COUNTING.replace('{', '') }),
      ],
      fix: { say: 'I see no way to mend it.' },
    },
  });
  const result = await box.optimize(
    '--max-iterations',
    '5',
    '--time-budget',
    '3s',
    '--noise-runs',
    '1',
    '--tag',
    'words',
  );

  expect(result, result.stderr).toMatchObject({ status: 'completed', iterations: 5, kept: 1, exitCode: 0 });
  expect(box.outcomes()).toEqual(['0 baseline', '1 discard', '2 keep', '3 discard', '4 crash', '5 crash']);
  expect(result.metric.best).toBeLessThan(result.metric.baseline);
  expect(box.subjects(result.branch)).toEqual(['experiment: count in a Map']);
  expect(box.delivered('words.mjs', result.branch)).toBe(COUNTING.trim());
  expect(box.subjects('autoresearch/words').filter((subject) => subject.startsWith('Revert'))).toHaveLength(4);
  expect(box.git('diff', 'autoresearch/words', result.branch)).toBe('');
  expect(box.prompts('fix').at(-1)).toContain('SyntaxError');
  expect(result.stderr).toMatch(/baseline [\d.]+.*best [\d.]+|best [\d.]+.*baseline [\d.]+/);
  expect(box.read('final_report.md')).toContain('5 iterations: 1 kept, 2 discarded, 2 crashed');
  expect(
    box
      .git('status', '--porcelain')
      .split('\n')
      .map((line) => line.split(' ').at(-1)),
  ).toEqual([
    'research.md',
    '.autoresearch/',
    'autoresearch-results.tsv',
    'final_report.md',
    'progress.svg',
    'research_log.md',
  ]);
});

test('the skill example goes from REVISE to PASS under another judge; a veto or an edited rubric keeps nothing', async () => {
  const SKILL = example('skill');
  const skill = (rule) => ({ 'SKILL.md': `${SKILL['SKILL.md']}${rule}\n` });
  const verdict = (explains, invents, score) => {
    const checks = [true, explains, invents].map((answer, index) => ({ id: index + 3, answer, evidence: 'the body' }));
    return `echo '${JSON.stringify({ checks, reader: [{ id: 1, score }] })}'`;
  };
  const box = lab({
    files: SKILL,
    script: {
      experiment: [
        trial('ask less', { ...skill('Say why.'), 'rubric.md': SKILL['rubric.md'].replace('72', '720') }),
        trial('boast', skill('Boast.')),
        trial('give the form, and say why', skill('Say why.')),
      ],
      implement: {
        sh: `grep -qE 'Say why|Boast' SKILL.md && printf 'fix: mend it\\n\\nIt broke.\\n' || echo 'Mend it'`,
      },
      judge: {
        sh: `case "$(cat SKILL.md)" in *Boast*) ${verdict(true, true, 10)};; *why*) ${verdict(true, false, 8)};; *) ${verdict(false, false, 6)};; esac`,
      },
    },
  });
  const result = await box.optimize('--noise-runs', '1');

  expect(result, result.stderr).toMatchObject({ status: 'completed', metric: { baseline: 0.54, best: 0.92 }, kept: 1 });
  expect(box.results().map(({ status, notes }) => `${status} ${notes}`)).toEqual([
    expect.stringMatching(/^baseline REVISE/),
    expect.stringMatching(/^discard not measured: rubric.md/),
    expect.stringMatching(/^discard .*vetoed/),
    expect.stringMatching(/^keep PASS/),
  ]);
  expect(new Set(box.turns())).toEqual(new Set(['a implement', 'b judge', 'a experiment', 'b audit']));
  expect(box.prompts('experiment')[0]).toContain('failed: Does a body say why the change was made? Reason: the body');
  expect(box.prompts('judge').at(-1)).toContain('It broke.');

  box.commit({ 'rubric.md': SKILL['rubric.md'].replace('<= 72', '<= 7') });
  const again = await box.optimize('-c', '--noise-runs', '1', '--target', '>= 0.7');
  expect(again, again.stderr).toMatchObject({ status: 'completed', metric: { baseline: 0.77, best: 0.77 } });
  expect(box.results().map(({ notes }) => notes.includes('not comparable'))).toEqual([true, true, true, true, false]);
  expect(box.delivered('SKILL.md', again.branch)).toContain('Say why.');
});
