import { expect, test } from 'vitest';
import { hiddenOf, notesOfHidden } from '../../../src/domain/experiment/holdout-files.js';
import { surveyOf } from '../../../src/domain/experiment/holdout-survey.js';
import { resolverOf } from '../../../src/domain/experiment/named-files.js';
import { research } from '../../workflows/experiment/research.js';

const LOGS = ['final_report.md'];
const filesOf = (texts, links = {}) => ({
  resolve: resolverOf(Object.keys({ ...texts, ...links })),
  links: new Map(Object.entries(links)),
  read: (path) => texts[path] ?? null,
});
const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, '']));
const researchOf = (command, holdout, more) =>
  research({ scorer: { kind: 'command', command }, holdout, allowed: ['src/**'], file: 'research.md', ...more });
function hidden(command, holdout, texts, { links, ...more } = {}) {
  const asked = researchOf(command, holdout, more);
  return hiddenOf(asked, Object.keys({ ...texts, ...links }), surveyOf(asked, filesOf(texts, links), null), LOGS).paths;
}

const SPLITS = empty('data/train.csv', 'data/dev.csv', 'data/test.csv');

test.each([
  [
    'an argument of a shared script',
    'node score.mjs data/a.json',
    'node score.mjs --cases=data/b.json',
    empty('score.mjs', 'data/a.json', 'data/b.json'),
    ['data/b.json'],
  ],
  [
    'a script and what it reads',
    'sh evaluate.sh',
    'sh final.sh',
    {
      ...SPLITS,
      'evaluate.sh': 'cat data/train.csv data/dev.csv',
      'final.sh': 'cat data/train.csv "$(dirname "$0")/data/test.csv"',
    },
    ['data/test.csv', 'final.sh'],
  ],
  [
    'a split by its name',
    'python evaluate.py',
    'python evaluate.py --split holdout',
    { ...empty('data/dev.csv', 'data/holdout.csv'), 'evaluate.py': 'open(f"data/{split}.csv")' },
    ['data/holdout.csv'],
  ],
  [
    'a split that a shared script lists',
    'python e.py dev',
    'python e.py test',
    { ...SPLITS, 'e.py': 'F = {"dev": "data/dev.csv", "test": "data/test.csv"}' },
    ['data/test.csv'],
  ],
  [
    "a split, and not the project's tests",
    'python e.py val',
    'python e.py test',
    empty('e.py', 'test/test_a.py', 'test/test.json', 'data/X_test.npy', 'data/test/1.png', 'data/val/1.png'),
    ['data/X_test.npy', 'data/test'],
  ],
  [
    'a folder by its name',
    'node e.mjs',
    'FINAL=1 node e.mjs',
    empty('e.mjs', 'holdout/a.json', 'holdout/b.js', 'docs/holdout.md'),
    ['holdout'],
  ],
  [
    'a folder as an argument',
    'node e.mjs cases/a',
    'node e.mjs cases/b/',
    empty('e.mjs', 'cases/a/1', 'cases/b/1'),
    ['cases/b'],
  ],
  [
    'a glob',
    'node e.mjs d/a-*.json',
    'node e.mjs d/b-*.json',
    empty('e.mjs', 'd/a-1.json', 'd/b-1.json', 'd/b-2.json'),
    ['d/b-1.json', 'd/b-2.json'],
  ],
  [
    'a name with a space',
    'node e.mjs',
    'node e.mjs "my cases.json"',
    empty('e.mjs', 'my cases.json'),
    ['my cases.json'],
  ],
  [
    'a package script',
    'npm run bench',
    'npm run final',
    {
      'package.json': '{"scripts":{"bench":"node b.js","final":"node f.js"}}',
      'b.js': "require('./shared')",
      'f.js': "require('./shared'); require('./cases'); require('./package.json'); require('./lib/x.js')",
      ...empty('shared.js', 'cases.js', 'lib/x.js'),
    },
    ['cases.js', 'f.js'],
  ],
  [
    'a Makefile rule',
    'make a',
    'make b',
    { Makefile: 'a:\n\t./run a.txt\nb:\n\t./run b.txt\n', ...empty('run', 'a.txt', 'b.txt') },
    ['b.txt'],
  ],
  [
    'a path that is put together',
    'python e.py',
    'python -m bench.final',
    {
      'e.py': 'import model',
      'bench/final.py': 'import model\nPath("data") / "extra.csv"',
      ...empty('model.py', 'data/extra.csv', 'data/other.csv'),
    },
    ['bench/final.py', 'data/extra.csv'],
  ],
  [
    "nothing of the agent's work",
    'sh e.sh',
    'sh h.sh',
    { 'e.sh': '', 'h.sh': 'cat src/knobs; node src/a.js', ...empty('src/knobs', 'src/a.js') },
    ['h.sh'],
  ],
  [
    'the last split of a shared script',
    'node e.js',
    'node e.js --holdout',
    { ...SPLITS, 'e.js': "a ? 'data/test.csv' : 'data/dev.csv'" },
    ['data/test.csv'],
  ],
  [
    "none of the project's tests",
    'npm run e',
    'npm run e -- test',
    {
      'package.json': '{"scripts":{"e":"node e.js","test":"node --test t/*.test.js"}}',
      ...empty('e.js', 't/a.test.js'),
    },
    [],
  ],
  [
    'an input that distant code mentions',
    'node cli.js a.js',
    'node cli.js b.js',
    { 'cli.js': "require('./deep'); glob('**/*.js')", 'deep.js': "'b.js'", ...empty('a.js', 'b.js') },
    ['b.js'],
  ],
  [
    "no fixture that shares a word with a script's name",
    'npm run e',
    'npm run data:last',
    empty('data.json', 'last.json'),
    [],
  ],
  [
    'nothing where both read one file',
    'python e.py val',
    'python e.py test',
    { 'e.py': 'open("data.txt")', 'data.txt': '' },
    [],
  ],
])('the holdout has %s', (_, evaluator, holdout, texts, expected) => {
  expect(hidden(evaluator, holdout, texts)).toEqual(expected);
});

test('what the guard or the agent needs stays, also in a folder of the holdout', () => {
  const texts = empty('cases/a.json', 'cases/schema.json', 'cases/prompt.txt');
  const more = { guard: 'check cases/schema.json', allowed: ['cases/prompt.txt'] };
  expect(hidden('run', 'run cases', texts, more)).toEqual(['cases/a.json']);
});

test('a wide Allowed does not show the holdout', () => {
  const texts = { 'h.sh': 'cat data/test.csv knobs', ...empty('data/test.csv', 'knobs') };
  expect(hidden('run', 'sh h.sh', texts, { allowed: ['**'] })).toEqual(['data/test.csv', 'h.sh']);
});

test("paths start at the research's folder, whatever its name, and links are followed", () => {
  const texts = empty('holdout-study/e.js', 'holdout-study/dev.json', 'raw/2.json');
  const more = { dir: 'holdout-study', links: { 'holdout-study/b.json': '../raw/2.json' } };
  expect(hidden('node e.js', 'node e.js b.json', texts, more)).toEqual(['holdout-study/b.json', 'raw/2.json']);
});

test("the owner's list replaces the guess", () => {
  const texts = empty('h.sh', 'a/1.csv', 'a/2.txt', 'b/1');
  expect(hidden('run', 'sh h.sh', texts, { holdoutFiles: ['a/*.csv', 'b/**', 'made.bin'] })).toEqual([
    'a/1.csv',
    'b',
    'made.bin',
  ]);
});

test.each([
  ['- Holdout: `run --seed 7`\n- Max iterations: 3', []],
  ['- Holdout: `run` (0.91 so far)', ['research.md']],
  ['## Holdout\n\n`run`\n\nIt gave 0.91.', ['research.md']],
  ['## History\n\n| # | holdout |\n|---|---|\n| 1 | 0.91 |', ['research.md']],
])('a committed report is hidden, and a research file if it gives a score: %j', (text, expected) => {
  expect(hidden('run', 'run', { 'research.md': text, 'final_report.md': '' })).toEqual([...LOGS, ...expected]);
});

test('the owner is told what is hidden, and what could not be found', () => {
  const notes = (paths, more) => notesOfHidden(researchOf('a', 'b', more), { paths, globs: [] }, ['x'], LOGS);
  expect(notes(['x'])).toEqual([expect.stringMatching(/sight: x\. .*Holdout files/)]);
  expect(notes([])).toEqual([expect.stringMatching(/^No file.*Holdout files/)]);
  expect(notes(['y'], { holdoutFiles: ['y'] })[1]).toMatch(/^y .*matches no file/);
});

test('a guard that runs git is known to read the history', () => {
  const files = filesOf({ 'look.mjs': "execFileSync('git', ['log'])", 'e.sh': '' });
  expect(surveyOf(researchOf('sh e.sh', 'git log', { guard: 'node look.mjs' }), files, null).readsHistory).toBe(true);
  expect(surveyOf(researchOf('sh e.sh', 'git log'), files, null).readsHistory).toBe(false);
});
