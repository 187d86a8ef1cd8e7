import { parseDocument } from 'yaml';

export interface FrontMatter {
  /** Where the Markdown after it starts; 0 when there is none. */
  end: number;
  /** The values of the keys with this name. A list gives one for each item. */
  values(name: RegExp): string[];
  /** The keys with this name, each with its value, as they are written. */
  entries(name: RegExp): string[];
}

const FENCED = /^\s*---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const ENTRY = /^["']?([\p{L}_][\p{L}\d_ -]*)["']?[:：](.*(?:\n(?:[ \t#-].*)?$)*)/gmu;
/** A longer value is taken as text, since the time to parse YAML can grow faster than its length. */
const LONGEST_YAML = 4000;

/** YAML takes the label in `[priority: high]` for a mapping. */
function textsOf(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  if (Array.isArray(value)) return value.flatMap(textsOf);
  return Object.entries(value ?? {}).map(([key, inner]) => `${key}: ${textsOf(inner).join(', ')}`);
}

/** People write `title: Fix: crash`, `labels: [ready` and `depends_on: [#3]`, which YAML refuses or takes for a comment. */
function valuesOf(written: string): string[] {
  if (written.length > LONGEST_YAML) return [written.trim()];
  const closed = /^\s*\[[^\]]*$/.test(written) ? `${written.trimEnd()}]` : written;
  const shielded = closed.replace(/(?<=^|[\s[,])#(?=\d)/g, '＃');
  const document = parseDocument(`value: ${shielded}`, { schema: 'failsafe', logLevel: 'silent', prettyErrors: false });
  const hasAlias = /(^|[\s[,])\*\S/.test(written);
  const value: unknown = document.errors.length > 0 || hasAlias ? written : document.toJS().value;
  return textsOf(value).map((item) => item.replaceAll('＃', '#').trim());
}

/** Each key is read by itself, so that one slip does not lose the rest. */
export function readFrontMatter(markdown: string): FrontMatter {
  const [whole = '', yaml = ''] = FENCED.exec(markdown) ?? [];
  const entries = [...yaml.matchAll(ENTRY)];
  // A file may also just open with a rule, and have a title or prose under it.
  const stray = yaml.replace(ENTRY, '').replace(/^[ \t]*#.*$/gm, '');
  if (entries.length === 0 || /^\s*#.*\n\s*\n/.test(yaml) || /\p{L}/u.test(stray))
    return { end: 0, values: () => [], entries: () => [] };
  return {
    end: whole.length,
    values: (name) => entries.flatMap(([, key = '', value = '']) => (name.test(key.trim()) ? valuesOf(value) : [])),
    entries: (name) => entries.flatMap(([written, key = '']) => (name.test(key.trim()) ? written : [])),
  };
}
