import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { isWide } from './test/support/breadth.js';

/** What needs a browser or another toolchain, and the longest runs. Without them `npm test` needs only Node and git. */
const SLOW = ['test/**/*.slow.test.ts'];

/** Whole runs of what other tests cover in parts. CI has no time for them. */
const ONLY_WIDE = [
  'adapters/platforms/contracts/github',
  'adapters/platforms/github/second-thoughts',
  'workflows/batch/flows',
  'workflows/batch/from-prd',
  'workflows/batch/other-host',
  'workflows/batch/service',
  'workflows/experiment/examples',
  'workflows/experiment/kills',
  'workflows/issue/languages',
  'workflows/owner/kills',
  'workflows/owner/second-thoughts',
  'workflows/record/owner',
  'workflows/repositories/monorepos',
  'workflows/repositories/neighbours',
].map((name) => `test/${name}.slow.test.ts`);

export default defineConfig(({ mode }) => ({
  test: {
    include: mode === 'slow' ? SLOW : ['test/**/*.test.ts'],
    exclude: [
      'test/agents/**',
      'test/fixtures/**',
      'test/package/**',
      ...(mode === 'slow' ? [] : SLOW),
      ...(isWide ? [] : ONLY_WIDE),
    ],
    globalSetup: ['test/support/global-setup.ts'],
    // Test files mostly wait for processes, so none of the cores is kept back. Some slow ones only wait.
    maxWorkers: Math.min(availableParallelism(), 8) + (mode === 'slow' ? 1 : 0),
    maxConcurrency: mode === 'slow' ? 3 : 5,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
}));
