import { expect, it } from 'vitest';
import { packagePath } from '../../../src/system/package-path.js';
import { npmProject, runGate, seenBy } from './gate.js';

const MODULES = packagePath('node_modules');
const config = (test: object) =>
  `export default ${JSON.stringify({ cacheDir: '.cache', test: { globals: true, ...test } })};`;

it('reads every kind of result from inside a compound script, and keeps out a runner that a test starts', () => {
  const checkout = npmProject(MODULES, 'true && vitest run | tail -1', {
    'vitest.config.mjs': config({ includeSource: ['sum.mjs'] }),
    'sum.mjs': "if (import.meta.vitest) import.meta.vitest.it('inline', () => {});",
    'broken.test.mjs': "import './missing.mjs';",
    'fixture.mjs': "import test from 'node:test'; test('on purpose', () => { throw new Error(); });",
    'a.test.mjs': `import { spawnSync } from 'node:child_process';
      let tries = 0;
      describe('sum', () => {
        it('adds', () => { spawnSync(process.execPath, ['fixture.mjs']); });
        it('carries', () => expect([19]).toEqual([20]));
        it('settles', { retry: 1 }, () => expect(++tries).toBe(2));
        it.skipIf(true)('is planned', () => {});
      });
      describe('hooked', () => { afterAll(() => { throw new Error('no teardown'); }); it('works', () => {}); });`,
  });
  const gate = runGate(checkout, 'npm test');
  expect(gate.lines).toEqual([
    'failed a.test.mjs: hooked',
    'failed a.test.mjs: sum > carries',
    'failed broken.test.mjs: null',
    'passed a.test.mjs: hooked > works',
    'passed a.test.mjs: sum > adds',
    'passed a.test.mjs: sum > settles',
    'passed sum.mjs: inline',
    'skipped a.test.mjs: sum > is planned',
  ]);
  expect(gate.find('sum > carries')?.output).toContain('expected [ 19 ] to deeply equal [ 20 ]');
  expect([gate.find('inline')?.isInline, gate.find('sum > adds')?.isInline]).toEqual([true, undefined]);
});

it('leaves the reporter in the config in charge, and fails a file for an error outside its tests', () => {
  const checkout = npmProject(MODULES, 'vitest run', {
    'vitest.config.mjs': config({ reporters: ['tap-flat'] }),
    'a.test.mjs':
      "it('leaks', async () => { Promise.reject(new Error('late')); await new Promise((go) => setTimeout(go, 20)); });",
  });
  const command = 'node_modules/.bin/vitest run';
  const gate = runGate(checkout, command);
  expect(gate.lines).toEqual(['failed a.test.mjs: null', 'passed a.test.mjs: leaks']);
  expect(seenBy(gate)).toEqual(seenBy(runGate(checkout, command, { inject: false })));
});
