import { homedir } from 'node:os';
import { resolve } from 'node:path';
import * as z from 'zod';
import type { SandboxSettings } from '../domain/run/sandbox.js';
import type { Environment } from '../system/environment.js';
import * as value from './values.js';

const writablePath = value
  .text('a path')
  .refine((path) => !/[*$]|^~[^/]/.test(path), { error: 'a plain path, such as ~/models or /var/data' });

const longForm = z
  .strictObject(
    {
      mode: value.oneOf('guard', 'strict', 'off').describe('Default: guard.'),
      write: value.listOf(writablePath, 'a list of paths').describe('More paths that jobs may write.'),
    },
    { error: 'guard, strict, off, or a mapping such as { mode: strict, write: [~/models] }' },
  )
  .partial();

/** Any other word is left as it is, for the mapping to refuse with all the choices. */
function asMapping(sandbox: unknown): unknown {
  return typeof sandbox === 'string' && /^\s*(guard|strict|off)\s*$/i.test(sandbox) ? { mode: sandbox } : sandbox;
}

export const sandboxKeys = {
  sandbox: z
    .preprocess(asMapping, longForm)
    .meta({ type: ['object', 'string'], pattern: '^(guard|strict|off)$' })
    .describe('What agents, gates and set-up may write and read: guard, strict or off. Default: guard.'),
  passEnv: value
    .listOf(value.text("a variable's name, such as NPM_TOKEN").regex(/^[A-Za-z_]\w*$/), 'a list of names')
    .describe('Secret-looking variables that agents get, and under a strict sandbox gates too.'),
};

type Keys = Partial<z.output<z.ZodObject<typeof sandboxKeys>>>;

export function sandboxSettings(
  { sandbox, passEnv = [] }: Keys,
  { projectDir, env }: { projectDir: string; env: Environment },
): SandboxSettings {
  const home = env.HOME || homedir();
  const absolute = (path: string) => resolve(projectDir, /^~(\/|$)/.test(path) ? home + path.slice(1) : path);
  return { mode: sandbox?.mode ?? 'guard', write: sandbox?.write?.map(absolute) ?? [], passEnv };
}
