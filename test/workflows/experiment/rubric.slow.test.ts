import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lab, trial } from './lab.js';

const RUBRIC = `## Cases
### Apples
Tell of apples.
### Quinces
Tell of quinces.
## Checks
- Is it clear?
- Is it kind?
## Reader questions
- How good is it?
`;
const RESEARCH = '# Research: tune\n\n- Goal: Better\n- Rubric: `rubric.md`\n- Allowed to modify: `SKILL.md`\n';

const OWN_PROMPT = `
const log = require('fs').readFileSync(process.env.SCRIPT_DIR + '/calls.jsonl', 'utf8').split('\\n').slice(0, -1);
const { prompt } = log.map((line) => JSON.parse(line)).findLast(({ cwd }) => cwd === process.cwd());`;
// The output repeats each rule of the skill that is for every fruit or for the case's own.
const PRODUCER = `${OWN_PROMPT}
const [, fruit] = /Tell of (\\w+)/.exec(prompt);
const rules = [...prompt.matchAll(/^(\\w+): be (\\w+)/gm)].filter(([, of]) => of === 'always' || of === fruit);
console.log('<script>alert(1)</script> \`\`\` ' + fruit + ' are ' + rules.map((rule) => rule[2]).join(' '));
`;
// Its reader score wobbles by a point from one step to the next.
const JUDGE = `${OWN_PROMPT}
const [, fruit, words] = /(\\w+) are(.*)/.exec(prompt.split('## The output')[1]);
const checks = ['clear', 'kind'].map((word, at) => ({ id: at + 1, answer: words.includes(word), evidence: 'as to ' + fruit }));
const score = 3 + 3 * checks.filter(({ answer }) => answer).length + (log.length % 3) - 1;
console.log(JSON.stringify({ checks, reader: [{ id: 1, score, reason: 'tastes | of ' + fruit }] }));
`;
const skill = (...rules) => ({ 'SKILL.md': `Answer.\n${rules.map((rule) => `${rule}\n`).join('')}` });

test('two gains take at most 40 calls, a rule for either case is refused, and the held-out case is in the report alone', async () => {
  const box = lab({
    files: { ...skill(), 'rubric.md': RUBRIC, 'research.md': RESEARCH, 'produce.cjs': PRODUCER, 'judge.cjs': JUDGE },
    script: {
      experiment: [
        trial('for one', skill('apples: be clear', 'apples: be kind')),
        trial('for the other', skill('quinces: be clear')),
        trial('be clear', skill('always: be clear')),
        trial('be kind', skill('always: be clear', 'always: be kind')),
      ],
      implement: { sh: 'node produce.cjs' },
      judge: { sh: 'node judge.cjs' },
      audit: { json: { genuine: true, reason: 'general' } },
    },
  });
  const { calls, rubric } = await box.optimize('--dry-run', '--max-iterations', '2');
  expect(rubric).toMatchObject({ openCases: ['Apples'], heldOutCases: ['Quinces'] });
  expect(calls.total).toEqual({ noneKept: 14, allKept: 28 });
  expect([box.calls(), box.git('status', '--porcelain', '--', ':!.autoresearch')]).toEqual([[], '']);

  const result = await box.optimize('--max-iterations', '4');
  expect(result, result.stderr).toMatchObject({ status: 'completed', kept: 2, gain: { percent: null } });
  expect(box.outcomes()).toEqual(['0 baseline', '1 discard', '2 discard', '3 keep', '4 keep']);
  expect(box.results()[1].notes).toContain('only on the open cases');
  expect(box.calls().filter(({ round }) => round !== 1 && round !== 2).length).toBeLessThanOrEqual(40);
  expect(result.gain.amount.low).toBeGreaterThan(0.5);
  expect(new Set(box.calls().map(({ cwd }) => cwd)).size).toBeGreaterThan(1);

  const [first, , , last] = box.prompts('experiment');
  expect(first).toMatch(/Tell of apples.*apples are.*failed: Is it kind\? Reason: as to apples.*tastes \| of apples/s);
  expect(last).toMatch(/apples are clear.*passed: Is it clear\?/s);
  const seen = [first, last, ...box.prompts('audit'), box.read('research_log.md'), box.read('research.md')];
  expect(seen.join('\n')).not.toMatch(/quinces/i);

  expect(box.read('final_report.md')).toMatch(
    /### Quinces \(held out\).*#### Before.*````text\n<script>.*#### After.*quinces are clear kind.*tastes \\\| of quinces/s,
  );
  const { file } = await box.json(['report', '--latest']);
  const page = readFileSync(file, 'utf8');
  expect(page).toMatch(/score better by.*Quinces.*Before.*After.*quinces are clear kind.*as to quinces/s);
  expect(page).not.toContain('<script>');

  const runDir = join(box.calls()[0].cwd, '..');
  expect(existsSync(join(runDir, 'cases'))).toBe(true);
  rmSync(runDir, { recursive: true });
  const again = await box.optimize('-c', '--target', '> 1', '--max-iterations', '1');
  expect(again, again.stderr).toMatchObject({ status: 'completed', kept: 2 });
  expect(box.prompts('experiment').at(-1)).toMatch(/Tell of apples.*No output of the best version/s);
});
