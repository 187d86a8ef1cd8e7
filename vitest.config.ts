import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** What needs a browser or another toolchain, and the longest runs. Without them `npm test` needs only Node and git. */
const SLOW = ['test/**/*.slow.test.ts'];

export default defineConfig(({ mode }) => ({
  test: {
    include: mode === 'slow' ? SLOW : ['test/**/*.test.ts'],
    exclude: ['test/agents/**', 'test/fixtures/**', 'test/package/**', ...(mode === 'slow' ? [] : SLOW)],
    globalSetup: ['test/support/global-setup.ts'],
    // Test files mostly wait for processes, so none of the cores is kept back. Some slow ones only wait.
    maxWorkers: Math.min(availableParallelism(), 8) + (mode === 'slow' ? 1 : 0),
    maxConcurrency: mode === 'slow' ? 3 : 5,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
}));
