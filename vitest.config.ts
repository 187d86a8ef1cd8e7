import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** What needs a browser or another toolchain, and the longest runs. Without them `npm test` needs only Node and git. */
const SLOW = [
  'test/github/{delivery,killed-worker,second-thoughts,landing,forge}.test.ts',
  'test/contracts/{yunxiao,baidu}.test.ts',
  'test/baidu/icode-alone.test.ts',
  'test/batch/{from-prd,hosts,merged-by-hand,other-host,service}.test.ts',
  'test/experiment/{kills,examples,loop}.test.ts',
  'test/{service,service-cluster}.test.ts',
  'test/{detect/real-projects,durability/disk,loop/languages,research/templates}.test.ts',
  'test/{first-run/report,ui/loop,ui/program}.test.ts',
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
