import * as z from 'zod';
import type { Problem } from '../domain/text/problems.js';
import { nearest } from './nearest.js';
import { configSchema } from './schema.js';
import { isSecretName } from './secret-variables.js';

/** `file:line` of the key or item at a path. */
export type Locate = (path: PropertyKey[]) => string;

function keysAt(path: PropertyKey[]): string[] {
  const found = path.reduce<unknown>((schema, key) => {
    const child = schema instanceof z.ZodObject ? schema.shape[String(key)] : undefined;
    const inner = child instanceof z.ZodOptional ? child.unwrap() : child;
    if (inner instanceof z.ZodPipe) return inner.out;
    return schema instanceof z.ZodRecord ? schema.valueType : inner;
  }, configSchema);
  return found instanceof z.ZodObject ? Object.keys(found.shape) : [];
}

/** A key may be misspelt, or right but at the wrong depth. */
function adviceOn(key: string, parent: PropertyKey[]): string {
  const siblings = keysAt(parent);
  // `agent` and `gate` are keys of `timeouts` too, but the plural is far likelier.
  if (siblings.includes(`${key}s`)) return `Did you mean "${key}s"?`;
  const homes = [[], ...keysAt([]).map((top) => [top])];
  const home = homes.find((path) => keysAt(path).includes(key));
  if (home) return home[0] ? `It belongs under "${home[0]}".` : 'It belongs at the top level.';
  const nested = homes.slice(1).flatMap((path) => keysAt(path).map((child) => `${path[0]}.${child}`));
  const flattened = nested.find(
    (name) => name.replace('.', '').toLowerCase() === key.replace(/[._-]/g, '').toLowerCase(),
  );
  if (flattened) return `Write it as "${flattened.replace('.', ': { ')}: … }".`;
  const meant = nearest(key, siblings);
  return meant ? `Did you mean "${meant}"?` : `Remove it, or use one of ${siblings.join(', ')}.`;
}

/** A value as an error message shows it. Mappings and lists are not spelt out, as they may hold secrets. */
export function shown(input: unknown): string {
  if (input === undefined || input === null || input === '') return 'empty';
  if (Array.isArray(input)) return input.length > 0 ? 'a list' : 'an empty list';
  if (typeof input === 'object') return 'a mapping';
  return typeof input === 'string' ? JSON.stringify(input.slice(0, 80)) : String(input);
}

function valueAt(data: unknown, path: PropertyKey[]): unknown {
  return path.reduce((value, key) => (typeof value === 'object' && value ? Reflect.get(value, key) : value), data);
}

export function problemsOf(issue: z.core.$ZodIssue, data: unknown, locate: Locate): Problem[] {
  // The keys of a list's item, such as a flow's step, are not the config's own.
  if (issue.code === 'unrecognized_keys' && typeof issue.path.at(-1) !== 'number') {
    return issue.keys.map((key) => ({
      cause: `${locate([...issue.path, key])}: unknown key "${z.core.toDotPath([...issue.path, key])}".`,
      fix: adviceOn(key, issue.path),
    }));
  }
  const name = z.core.toDotPath(issue.path) || 'the file';
  const isSecret = name === 'webhook' || (issue.path.includes('env') && isSecretName(String(issue.path.at(-1))));
  const value = isSecret ? 'what it is' : shown(valueAt(data, issue.path));
  const fault = issue.code === 'invalid_key' ? 'is not a valid name' : `cannot be ${value}`;
  return [{ cause: `${locate(issue.path)}: ${name} ${fault}.`, fix: `Use ${issue.message}.` }];
}
