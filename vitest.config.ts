import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/agents/**', 'test/fixtures/**', 'test/package/**'],
    globalSetup: ['test/support/global-setup.ts'],
    // Test files mostly wait for processes, so none of the cores is kept back.
    maxWorkers: Math.min(availableParallelism(), 8),
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
