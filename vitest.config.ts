import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/agents/**', 'test/fixtures/**'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
