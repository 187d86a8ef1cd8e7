import { afterEach, expect, test, vi } from 'vitest';
import { works } from './tools.js';

afterEach(() => vi.unstubAllEnvs());

test('a missing tool leaves its tests out, but fails them in CI', () => {
  vi.stubEnv('CI', '');
  expect([works('git --version'), works('no-such-tool')]).toEqual([true, false]);
  vi.stubEnv('CI', 'true');
  expect(() => works('no-such-tool')).toThrow('CI lacks a tool');
});
