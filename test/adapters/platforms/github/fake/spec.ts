// GitHub's own description of its API. The fake can serve nothing that is not in it.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Ajv } from 'ajv';

// The package's index would load every edition.
const file = createRequire(import.meta.url).resolve('@octokit/openapi/generated/api.github.com.json');
const spec = JSON.parse(readFileSync(file, 'utf8'));
const ajv = new Ajv({
  strict: false,
  validateFormats: false,
  validateSchema: false,
  inlineRefs: false,
  meta: false,
  code: { optimize: false },
});
const validators = new Map();
const EMPTY = { string: '', integer: 0, number: 0, boolean: false, array: [], object: {} };

const resolved = (node) => node?.$ref?.split('/').reduce((at, key) => (key === '#' ? spec : at[key]), spec) ?? node;

/** With references to Ajv's own copies, and without the `nullable` that has no type, which Ajv refuses. */
function forAjv(node) {
  if (Array.isArray(node)) return node.map(forAjv);
  if (typeof node !== 'object' || node === null) return node;
  if (node.$ref) {
    const name = node.$ref.split('/').at(-1);
    if (!ajv.schemas[name]) ajv.addSchema(forAjv(resolved(node)), name);
    return { $ref: name };
  }
  const { example, examples, discriminator, ...schema } = node;
  const copy = Object.fromEntries(Object.entries(schema).map(([key, value]) => [key, forAjv(value)]));
  // A pull request's label is said to require a field that it does not have.
  if (copy.properties && Array.isArray(copy.required))
    copy.required = copy.required.filter((key) => copy.properties[key]);
  if (copy.nullable === true && copy.enum) copy.enum = [...copy.enum, null];
  if (copy.nullable !== true || copy.type) return copy;
  return { anyOf: [{ type: 'null' }, { ...copy, nullable: undefined }] };
}

function validate(schema, value, what) {
  const key = JSON.stringify(schema);
  if (!validators.has(key)) validators.set(key, ajv.compile(forAjv(schema)));
  const isValid = validators.get(key);
  if (!isValid(value)) throw new Error(`${what}: ${ajv.errorsText(isValid.errors)}`);
}

function merged(schema) {
  const parts = schema.allOf?.map(resolved);
  if (!parts) return schema;
  const properties = Object.assign({}, ...parts.map((part) => part.properties));
  return { ...schema, properties, required: parts.flatMap((part) => part.required ?? []) };
}

/** Fills in what the schema requires and the fake has no use for. A field that GitHub does not have is an error. */
function completed(node, given, path) {
  const schema = merged(resolved(node));
  if (given === null || (given === undefined && schema.nullable)) return null;
  const choices = schema.oneOf ?? schema.anyOf;
  if (schema.anyOf && resolved(choices[0]).properties) return completed(choices[0], given, path);
  if (choices) return given ?? completed(choices[0], given, path);
  const value = given ?? schema.enum?.[0] ?? EMPTY[schema.type] ?? {};
  if (Array.isArray(value)) return value.map((item) => completed(schema.items, item, path));
  if (!schema.properties) return value;
  const keys = new Set([...Object.keys(value), ...(schema.required ?? []).filter((key) => schema.properties[key])]);
  return Object.fromEntries(
    [...keys].map((key) => {
      if (!schema.properties[key]) throw new Error(`${path} has no field ${key}`);
      return [key, completed(schema.properties[key], value[key], `${path}.${key}`)];
    }),
  );
}

const operations = Object.entries(spec.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({ ...operation, path, method: method.toUpperCase() })),
);

/** The operation with this id: how to recognise a request for it, and checks of both directions. */
export function operation(id) {
  const { path, method, parameters = [], requestBody, responses } = operations.find((each) => each.operationId === id);
  const pattern = new RegExp(`^${path.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`);
  return {
    id,
    match: (verb, pathname) => verb === method && pattern.exec(pathname),
    checkRequest(query, body) {
      const schema = requestBody?.content['application/json'].schema;
      const known = [...parameters.map((each) => resolved(each).name), ...Object.keys(schema?.properties ?? {})];
      const unknown = Object.keys({ ...query, ...body }).filter((name) => !known.includes(name));
      if (unknown.length > 0) throw new Error(`${id} takes no ${unknown.join(', ')}`);
      if (schema) validate(schema, body, `request for ${id}`);
    },
    reply(status, body) {
      if (!responses[status]) throw new Error(`${id} never answers ${status}`);
      const schema = resolved(responses[status]).content?.['application/json']?.schema;
      if (!schema) return body;
      const isObjectChoice = resolved(schema).oneOf && !Array.isArray(body);
      const whole = completed(isObjectChoice ? resolved(schema).oneOf.at(-1) : schema, body, id);
      validate(schema, whole, `reply ${status} of ${id}`);
      return whole;
    },
  };
}
