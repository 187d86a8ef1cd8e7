import type { Redact } from './secrets.js';

/**
 * The fields that the product acts on. A variable such as `SONAR_PROJECT_KEY` looks secret, and may well hold
 * the name of the project, a branch or a commit. Any other field counts as text, so a new one cannot leak.
 */
const CONTROL_FIELDS = new Set(
  Object.values({
    choices: ['kind', 'state', 'status', 'event'],
    ids: ['id', 'key', 'run', 'issue', 'step', 'host', 'name', 'agents'],
    listsOfIds: ['dependencies', 'dependsOn', 'covers', 'after', 'closed', 'skipped'],
    refs: ['branch', 'target'],
    hashes: ['base', 'commit', 'bestCommit', 'head', 'tip', 'pinned', 'tree', 'hash', 'fingerprint'],
    places: ['path', 'logFile', 'conflicts', 'url', 'changeUrl'],
    commands: ['gates'],
  }).flat(),
);

/** Redacts the text in a JSON value, and leaves its control data alone. */
export function redactText<T>(value: T, redact: Redact): T {
  const visit = (item: unknown): unknown => {
    if (typeof item === 'string') return redact(item);
    if (Array.isArray(item)) return item.map(visit);
    if (typeof item !== 'object' || item === null) return item;
    const fields = Object.entries(item).map(([name, field]) => [name, CONTROL_FIELDS.has(name) ? field : visit(field)]);
    return Object.fromEntries(fields);
  };
  // Only strings have changed, and each is still a string.
  return visit(value) as T;
}
