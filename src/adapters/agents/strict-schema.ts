import * as z from 'zod';

const Schema = z.record(z.string(), z.unknown());
/** Keywords whose value holds schemas by name, and those whose value is a schema or a list of them. */
const BY_NAME = ['properties', '$defs', 'definitions'];
const NESTED = ['items', 'anyOf'];
const REFUSED = ['$schema', 'default'];

function narrow(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(narrow);
  const schema = Schema.safeParse(value);
  return schema.success ? strictSchema(schema.data) : value;
}

function narrowEach(value: unknown): Record<string, unknown> {
  return Object.fromEntries(Object.entries(Schema.parse(value)).map(([name, schema]) => [name, narrow(schema)]));
}

/**
 * OpenAI's strict mode refuses optional properties and open objects. This requires every property and closes
 * every object, so an answer that fits the result also fits `schema`.
 */
export function strictSchema(schema: Record<string, unknown>): Record<string, unknown> {
  const strict: Record<string, unknown> = {};
  for (const [keyword, value] of Object.entries(schema)) {
    if (BY_NAME.includes(keyword)) strict[keyword] = narrowEach(value);
    else if (NESTED.includes(keyword)) strict[keyword] = narrow(value);
    else if (!REFUSED.includes(keyword)) strict[keyword] = value;
  }
  if (!schema.properties) return strict;
  return { ...strict, required: Object.keys(Schema.parse(schema.properties)), additionalProperties: false };
}
