import type * as z from 'zod';
import type { SandboxSettings } from '../domain/run/sandbox.js';
import * as value from './values.js';

export const sandboxKeys = {
  sandbox: value.oneOf('guard', 'strict', 'off').describe('What jobs may write and read. Default: guard.'),
  passEnv: value
    .listOf(value.text("a variable's name"), 'a list of names')
    .describe('Secret variables that agents get.'),
};

type Keys = Partial<z.output<z.ZodObject<typeof sandboxKeys>>>;

export function sandboxSettings(
  config: Keys,
  _around: { projectDir: string; env: Record<string, string> },
): SandboxSettings {
  return { mode: config.sandbox ?? 'guard', write: [], passEnv: config.passEnv ?? [] };
}
