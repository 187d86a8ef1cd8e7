import { execSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readEvaluatorOutput } from '../../src/domain/experiment/evaluator-output.js';
import { hiddenOf } from '../../src/domain/experiment/holdout-files.js';
import { surveyOf } from '../../src/domain/experiment/holdout-survey.js';
import { resolverOf } from '../../src/domain/experiment/named-files.js';
import { writeExperimentTemplate } from '../../src/research/templates.js';
import { readIfPresent } from '../../src/system/files.js';
import { packagePath } from '../../src/system/package-path.js';
import { folderWith } from '../adapters/platforms/local/project.js';
import { causesOf, load } from './project.js';

function start(name: string): string {
  const dir = folderWith();
  if (name.startsWith('examples/')) cpSync(packagePath(name), dir, { recursive: true });
  else writeExperimentTemplate(name, dir);
  return dir;
}

const envOf = (dir) => ({ PATH: process.env.PATH, HOME: dir });
const passes = (command, cwd, input = '') =>
  spawnSync(command, { shell: true, cwd, input, env: envOf(cwd) }).status === 0;

function measure(dir: string): number {
  const { scorer, metric } = load(dir);
  const output = readEvaluatorOutput(
    execSync(scorer.command, { cwd: dir, env: envOf(dir), encoding: 'utf8' }),
    metric.name,
  );
  if (output.kind === 'crash') throw new Error(output.why);
  return output.reading.value;
}

function edit(path: string, from: string, to: string): void {
  writeFileSync(path, readFileSync(path, 'utf8').replace(from, to));
}

test.each([...readdirSync(packagePath('templates/experiments')), 'examples/speed', 'examples/skill'])(
  '%s loads with nothing to warn of',
  (name) => {
    expect(load(start(name)).notices).toEqual([]);
  },
);

test.each([
  ['performance', 'primes.mjs', 'divisor < number', 'divisor * divisor < number'],
  ['examples/speed', 'words.mjs', '.toLowerCase()', ''],
])('the evaluator of %s runs, and its guard refuses a wrong shortcut', (name, file, from, to) => {
  const dir = start(name);
  expect(measure(dir)).toBeGreaterThan(0);
  expect(passes(load(dir).guard, dir)).toBe(true);
  edit(join(dir, file), from, to);
  expect(passes(load(dir).guard, dir)).toBe(false);
});

test('the ml evaluator gives 8 bits a byte for a blind guess, and less for the model', () => {
  const dir = start('ml');
  expect(measure(dir)).toBeLessThan(5);
  edit(join(dir, 'train.py'), '+= count', '+= 0');
  expect(measure(dir)).toBe(8);
});

test('the ml holdout scores a text of its own, which agents are not shown', () => {
  const dir = start('ml');
  const research = load(dir);
  expect(passes(research.holdout, dir)).toBe(true);
  writeFileSync(join(dir, 'data.txt'), 'ab'.repeat(500));
  expect(passes(research.holdout, dir)).toBe(false);
  writeFileSync(join(dir, 'holdout.txt'), 'xyz');
  expect(execSync(research.holdout, { cwd: dir, env: envOf(dir), encoding: 'utf8' })).toMatch(/^val_bpb: 8\./);
  const paths = readdirSync(dir);
  const files = { links: new Map(), read: (path) => readIfPresent(join(dir, path)), resolve: resolverOf(paths) };
  expect(hiddenOf(research, paths, surveyOf(research, files, null), []).paths).toEqual(['holdout.py', 'holdout.txt']);
});

test("the skill example's commands tell a good message from a bad one", () => {
  const dir = start('examples/skill');
  const commands = load(dir).scorer.rubric.checks.flatMap(({ command }) => command ?? []);
  expect(commands.map((command) => passes(command, dir, 'fix: allow large uploads\n\nWhy.\n'))).toEqual([true, true]);
  expect(commands.map((command) => passes(command, dir, 'It changed. '.repeat(9)))).toEqual([false, false]);
});

test('init overwrites nothing, and says what to do next', () => {
  const dir = folderWith({ 'site/index.html': 'mine' });
  const args = [packagePath('bin/autoresearch.js'), 'init', '--experiment', 'lighthouse'];
  const { stdout, status } = spawnSync(process.execPath, args, { cwd: dir, env: envOf(dir), encoding: 'utf8' });
  expect(status).toBe(0);
  expect(stdout).toMatch(/Wrote research.md.*Kept site\/index.html.*Commit the files.*autoresearch optimize/s);
  expect(readFileSync(join(dir, 'site/index.html'), 'utf8')).toBe('mine');
  expect(existsSync(join(dir, 'lighthouse/.gitignore'))).toBe(true);
  expect(causesOf(() => writeExperimentTemplate('ml', dir))).toEqual([`${dir}/research.md exists already.`]);
  expect(causesOf(() => writeExperimentTemplate('perf', dir))).toEqual(['There is no template "perf".']);
  expect(existsSync(join(dir, 'train.py'))).toBe(false);
});
