import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** Whole runs against fake platforms, several services or other toolchains. With them `npm test` would take ten minutes. */
const SLOW = [
  'test/github/{delivery,killed-worker,second-thoughts,landing,forge}.test.ts',
  'test/contracts/{yunxiao,baidu}.test.ts',
  'test/baidu/icode-alone.test.ts',
  'test/batch/{from-prd,hosts,merged-by-hand,other-host,service}.test.ts',
  'test/experiment/{kills,examples,loop}.test.ts',
  'test/{service,service-cluster}.test.ts',
  'test/{detect/real-projects,durability/disk,ui/loop}.test.ts',
];

export default defineConfig(({ mode }) => ({
  test: {
    include: mode === 'slow' ? SLOW : ['test/**/*.test.ts'],
    exclude: ['test/agents/**', 'test/fixtures/**', 'test/package/**', ...(mode === 'slow' ? [] : SLOW)],
    globalSetup: ['test/support/global-setup.ts'],
    // Test files mostly wait for processes, so none of the cores is kept back.
    maxWorkers: Math.min(availableParallelism(), 8),
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
}));
