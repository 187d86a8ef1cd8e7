import { expect, test } from 'vitest';
import { BEST, FILES, knobs, lab, researchFile, trial } from './lab.js';

test("the evaluator's by-products cost no experiment, -c takes in what it uses, and a tag keeps its goal", async () => {
  const evaluate = `. ./lib.sh; echo done > out.json\n${FILES['evaluate.sh']}`;
  const files = { ...FILES, 'lib.sh': '# old\n', 'evaluate.sh': evaluate, 'research.md': researchFile() };
  const script = { experiment: [trial('first', { ...knobs(5), 'out.json': 'done' }), trial('second', knobs(4))] };
  const box = lab({ files, script });
  const optimize = (...args) => ['optimize', '--max-iterations', '1', ...args];
  expect(await box.json(optimize())).toMatchObject({ kept: 1 });
  expect(box.git('ls-tree', '--name-only', BEST)).not.toContain('out.json');
  expect(await box.cli(optimize('--goal', 'Something else'))).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('goal'),
  });
  box.commit({ 'lib.sh': '# new\n' });
  expect(await box.json(optimize('-c'))).toMatchObject({ kept: 2 });
  expect(box.delivered('lib.sh', BEST)).toBe('# new');
});

test('an evaluator that is not committed is named, and -c goes on once it is, with no word of the logs', async () => {
  const { 'evaluate.sh': evaluator, ...files } = { ...FILES, 'research.md': researchFile({ 'Max iterations': 1 }) };
  const box = lab({ files, script: { experiment: trial('faster', knobs(5)) } });
  box.write({ 'evaluate.sh': evaluator });
  const { stdout } = await box.cli(['optimize']);
  expect(stdout).toMatch(/Note +evaluate\.sh is not committed.*Next +the same command with -c tries again/s);
  box.commit({ 'evaluate.sh': evaluator });
  expect((await box.cli(['optimize'])).stderr).toMatch(/^error: The last run.* exited with \d+\.\n {2}Add -c[^\n]*$/);
  expect(await box.optimize('-c')).toMatchObject({ kept: 1 });
  expect((await box.optimize('-c')).stderr).not.toContain('committed');
});
