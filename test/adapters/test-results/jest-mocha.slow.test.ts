import { beforeAll, describe, expect, it } from 'vitest';
import { npmProject, runGate, seenBy } from './gate.js';
import { installRunners } from './runners/install.js';

const NESTED = {
  'fixture.mjs': "import test from 'node:test'; test('on purpose', () => { throw new Error(); });",
};
const suite = (after: string) => `let tries = 0;
  describe('sum', () => {
    it('adds', () => { require('child_process').spawnSync(process.execPath, ['fixture.mjs']); });
    it('carries', () => { throw new Error('lost the carry'); });
    it('settles', () => { if (++tries < 2) throw new Error('first try'); });
    xit('waits', () => {});
  });
  describe('hooked', () => { ${after}(() => { throw new Error('no teardown'); }); it('works', () => {}); });`;
const COMMON = [
  'failed test/a.test.js: sum > carries',
  'passed test/a.test.js: hooked > works',
  'passed test/a.test.js: sum > adds',
  'passed test/a.test.js: sum > settles',
  'skipped test/a.test.js: sum > waits',
];

let modules: string;
beforeAll(() => {
  modules = installRunners();
});

describe('Jest', () => {
  const files = {
    ...NESTED,
    'jest.config.js': "module.exports = { cacheDirectory: '.cache', testResultsProcessor: './processor.js' };",
    'processor.js': "module.exports = (results) => { console.log('processed'); return results; };",
    'test/a.test.js': `jest.retryTimes(1);\n${suite('afterAll')}`,
    'test/broken.test.js': "require('./missing');",
  };

  it.each(['npm test', 'npx jest --maxWorkers=2'])("reads `%s`, and keeps the user's results processor", (command) => {
    const gate = runGate(npmProject(modules, 'true && jest --runInBand', files), command);
    expect(gate.lines).toEqual([...COMMON, 'failed test/a.test.js: null', 'failed test/broken.test.js: null'].sort());
    expect(gate.find('sum > carries')?.output).toContain('lost the carry');
    expect([gate.status, gate.stdout]).toEqual([1, expect.stringContaining('processed')]);
  });

  it('reads a run that bails, and changes nothing that it prints', () => {
    const checkout = npmProject(modules, 'jest --bail test/a', files);
    const gate = runGate(checkout, 'npm test');
    const withoutTimes = (run: typeof gate) =>
      seenBy({ ...run, stderr: run.stderr.replace(/ \(\d.* m?s\)|^Time.*/gm, '') });
    expect(gate.lines).toEqual(expect.arrayContaining(COMMON));
    expect(withoutTimes(gate)).toEqual(withoutTimes(runGate(checkout, 'npm test', { inject: false })));
  });

  it('gives an empty list where there are no tests', () => {
    expect(runGate(npmProject(modules, 'jest --passWithNoTests', {}), 'npm test').results).toEqual([]);
  });
});

describe('Mocha', () => {
  const files = { ...NESTED, '.mocharc.json': '{ "retries": 1, "slow": 9000 }', 'test/a.test.js': suite('after') };

  it.each(['mocha', 'mocha --no-deprecation', 'mocha --parallel --jobs 2', 'c8 mocha'])('reads `%s`', (script) => {
    const gate = runGate(npmProject(modules, script, files), 'npm test');
    expect(gate.lines).toEqual([...COMMON, 'failed test/a.test.js: hooked'].sort());
    expect(gate.find('sum > carries')?.output).toContain('lost the carry');
  });

  it('changes nothing that it prints', () => {
    const checkout = npmProject(modules, 'mocha', files);
    expect(seenBy(runGate(checkout, 'npm test'))).toEqual(seenBy(runGate(checkout, 'npm test', { inject: false })));
  });

  it('reads several runs in one gate: a file that cannot load, and a test that ends the process', () => {
    const checkout = npmProject(modules, 'mocha broken.js; mocha quits.js', {
      'broken.js': "require('./missing');",
      'quits.js': "it('first', () => {}); it('quits', () => process.exit(0)); it('last', () => {});",
    });
    const lines = ['failed broken.js: null', 'failed quits.js: quits', 'passed quits.js: first'];
    expect(runGate(checkout, 'npm test').lines).toEqual(lines);
  });
});
