// Holds the fake to GitLab's published description of its API, where GITLAB_OPENAPI names a copy of openapi_v2.yaml.
// No package has that file, so it is not checked otherwise.
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';

const file = process.env.GITLAB_OPENAPI;
const spec = file && parse(readFileSync(file, 'utf8'), { uniqueKeys: false, maxAliasCount: -1 });

/** Routes that the description may lack, each with the entity that it gives, where it has that. */
const UNDESCRIBED = [
  [/\/issues(\/\*)?$/, 'RelatedIssue'],
  [/\/notes(\/\*)?$/, 'Note'],
  [/ \/v4\/user$/, 'UserPublic'],
  [/\/(discussions|labels|resource_label_events|push_rule|graphql)$/, null],
];

const resolved = (node) => (node?.$ref ? spec.definitions[node.$ref.split('/').at(-1)] : node);

function checkFields(node, value, path) {
  const schema = resolved(node?.items ?? node);
  if (Array.isArray(value)) for (const item of value) checkFields(schema, item, path);
  else if (value && typeof value === 'object' && schema?.properties) {
    for (const [name, field] of Object.entries(value).filter(([, each]) => each !== undefined)) {
      if (!schema.properties[name]) throw new Error(`${path} has no field ${name}`);
      checkFields(schema.properties[name], field, `${path}.${name}`);
    }
  }
}

export function checkAgainstSpec(route, takes, { status, body }) {
  if (!spec) return;
  const [method, path] = route.split(' ');
  const described = Object.entries(spec.paths).find(([each]) => each.replace(/\{\w+\}/g, '*') === `/api${path}`);
  const operation = described?.[1][method.toLowerCase()];
  if (!operation) {
    const [, entity] = UNDESCRIBED.find(([pattern]) => pattern.test(route)) ?? [];
    if (entity === undefined) throw new Error(`GitLab has no route ${route}`);
    if (status < 300) checkFields(spec.definitions[`API_Entities_${entity}`], body, route);
    return;
  }
  const known = (operation.parameters ?? []).flatMap((each) =>
    Object.keys(resolved(each.schema)?.properties ?? { [each.name]: 1 }),
  );
  const unknown = takes.split(' ').filter((name) => name && !known.includes(name));
  if (unknown.length > 0) throw new Error(`${route} takes no ${unknown.join(', ')}`);
  if (!operation.responses[status]) throw new Error(`${route} never answers ${status}`);
  checkFields(operation.responses[status].schema, body, route);
}
