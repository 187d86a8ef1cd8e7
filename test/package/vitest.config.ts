import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/package/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    maxConcurrency: 2,
    testTimeout: 900_000,
    hookTimeout: 120_000,
  },
});
