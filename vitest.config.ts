import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { isWide } from './test/support/breadth.js';

/** What needs a browser or another toolchain, and the longest runs. Without them `npm test` needs only Node and git. */
const SLOW = ['test/**/*.slow.test.ts'];

/** Whole runs of what other tests cover in parts. CI has no time for them. */
const ONLY_WIDE = [
  'experiment/examples',
  'experiment/kills',
  'batch/flows',
  'batch/from-prd',
  'batch/other-host',
  'issue/languages',
  'owner/kills',
  'owner/second-thoughts',
  'repositories/monorepos',
  'repositories/neighbours',
].map((name) => `test/workflows/${name}.slow.test.ts`);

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
