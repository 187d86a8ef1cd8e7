import type { Redact } from './secrets.js';

/**
 * The fields whose strings the product acts on. A variable such as `SONAR_PROJECT_KEY` looks secret, and may well hold
 * the name of the project, a branch or a commit. Any other field counts as text, so a new one cannot leak.
 */
const CONTROL_FIELDS = new Set(
  Object.values({
    choices: ['kind', 'state', 'status', 'event', 'outcome'],
    ids: ['id', 'key', 'run', 'issue', 'step', 'host', 'name', 'agents'],
    listsOfIds: ['dependencies', 'dependsOn', 'covers', 'after', 'closed', 'builtOn'],
    refs: ['branch', 'target'],
    hashes: [
      'base',
      'commit',
      'bestCommit',
      'head',
      'tip',
      'pinned',
      'tree',
      'hash',
      'fingerprint',
      'edition',
      'stamp',
      'digest',
    ],
    places: ['path', 'logFile', 'conflicts', 'url', 'changeUrl'],
  }).flat(),
);

/** Commands, by names that the user chose. */
const COMMANDS = 'gates';

/** Redacts the text in a JSON value, and leaves its control data alone. */
export function redactText<T>(value: T, redact: Redact): T {
  const visit = (item: unknown, field: string): unknown => {
    if (typeof item === 'string') return CONTROL_FIELDS.has(field) ? item : redact(item);
    if (Array.isArray(item)) return item.map((each) => visit(each, field));
    if (typeof item !== 'object' || item === null || field === COMMANDS) return item;
    return Object.fromEntries(Object.entries(item).map(([name, each]) => [name, visit(each, name)]));
  };
  // Only strings have changed, and each is still a string.
  return visit(value, '') as T;
}
