import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { type Document, isMap, isNode, isSeq, parseDocument, visit } from 'yaml';
import { codeOf, messageOf, type Problem, UserError } from '../domain/text/problems.js';
import { readTextFile } from '../system/text-file.js';
import { type Locate, problemsOf } from './config-problems.js';
import { type Config, configSchema } from './schema.js';

export interface ConfigFile {
  /** The keys that are valid. */
  config: Config;
  problems: Problem[];
  /** Whether a top-level key's value is unknown because of those problems. */
  isBroken(key: keyof Config): boolean;
  locate: Locate;
}

const MOST_BYTES = 64 * 1024;
const MOST_FAULTS = 20;
const NAMES = ['config.yaml', 'config.yml'];
const MISNAMED = ['config.json', 'config.toml', 'config.yaml.txt'];

/** A dangling link counts, so that it is reported and not taken for "no config". */
function isPresent(path: string): boolean {
  try {
    return Boolean(lstatSync(path));
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return false;
    throw new UserError({ cause: `Cannot look for ${path} (${messageOf(error)}).`, fix: 'Check its permissions.' });
  }
}

function findConfig(projectDir: string): string | undefined {
  const present = (names: string[]) => names.map((name) => join(projectDir, '.autoresearch', name)).filter(isPresent);
  const [path, second] = present(NAMES);
  if (second) {
    throw new UserError({ cause: `Both ${path} and ${second} exist.`, fix: 'Merge them into config.yaml.' });
  }
  const [misnamed] = path ? [] : present(MISNAMED);
  if (misnamed) throw new UserError({ cause: `${misnamed} is not read.`, fix: 'Save it as config.yaml, in YAML.' });
  return path;
}

function offsetOf(document: Document, path: PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const last = path.at(-1);
  const key = isMap(parent) ? parent.items.find((pair) => String(pair.key) === last)?.key : undefined;
  const node = isSeq(parent) ? parent.items[Number(last)] : key;
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, path.slice(0, -1));
}

const SYNTAX_FIXES: Record<string, string> = {
  DUPLICATE_KEY: 'Keep one of the two.',
  TAB_AS_INDENT: 'Indent with spaces.',
  MULTIPLE_DOCS: 'Remove the "---" line.',
};
const SYNTAX_FIX =
  'Check the indentation, and put quotes around a value that has ": " in it or starts with * ! @ [ or {.';

export function parseYaml(
  path: string,
  written = readTextFile(path, { maxBytes: MOST_BYTES }).text,
): { data: unknown; locate: Locate } {
  // Indentation pasted from a web page or typed with a Chinese keyboard is not spaces to YAML.
  const text = written.replace(/[\u00a0\u3000]/g, ' ');
  const at = (offset: number) => `${path}:${text.slice(0, offset).split('\n').length}`;
  if (text.trimStart().startsWith('```')) {
    const cause = `${at(text.indexOf('```'))}: a Markdown code fence is not YAML.`;
    throw new UserError({ cause, fix: 'Remove the ``` lines around the settings.' });
  }
  const document = parseDocument(text, { prettyErrors: false, merge: true, logLevel: 'error' });
  // A parser that has lost its place objects to every later token, and quotes each one, secret or not.
  const errors = document.errors.filter(({ code }, index) => index === 0 || code !== 'UNEXPECTED_TOKEN');
  const faults = [...errors, ...document.warnings].slice(0, MOST_FAULTS).map(({ pos, message, code }) => ({
    cause: `${at(pos[0])}: ${code === 'MULTIPLE_DOCS' ? 'A second YAML document starts here' : message}.`,
    fix: SYNTAX_FIXES[code] ?? SYNTAX_FIX,
  }));
  visit(document, {
    Alias(_key, alias) {
      if (faults.length >= MOST_FAULTS || alias.resolve(document)) return;
      const cause = `${at(alias.range?.[0] ?? 0)}: YAML takes *${alias.source} for an alias.`;
      faults.push({ cause, fix: 'Put quotes around it.' });
    },
  });
  if (faults.length > 0) throw new UserError(...faults);
  try {
    return { data: document.toJS(), locate: (keys) => at(offsetOf(document, keys)) };
  } catch (error) {
    throw new UserError({ cause: `${path}: ${messageOf(error)}.`, fix: SYNTAX_FIX });
  }
}

const isSetting = (key: string) => Object.hasOwn(configSchema.shape, key);

function validate(data: unknown, locate: Locate): ConfigFile {
  const isMapping = typeof data === 'object' && !Array.isArray(data);
  const entries = isMapping ? Object.entries(data ?? {}) : [];
  // A key whose lines are all commented out is as good as absent.
  const given = entries.filter(([key, value]) => value !== null || !isSetting(key));
  const result = configSchema.safeParse(isMapping ? Object.fromEntries(given) : data);
  if (result.success) return { config: result.data, problems: [], isBroken: () => false, locate };
  const { issues } = result.error;
  const broken = new Set(issues.map((issue) => issue.path[0]));
  const valid = given.filter(([key]) => isSetting(key) && !broken.has(key));
  return {
    config: configSchema.parse(Object.fromEntries(valid)),
    problems: issues.flatMap((issue) => problemsOf(issue, data, locate)),
    isBroken: (key) => !isMapping || broken.has(key),
    locate,
  };
}

/** Reads the project's config, if it has one. Problems are returned, so that they can be listed with all others. */
export function readConfig(projectDir: string): ConfigFile {
  const nowhere = () => '.autoresearch/config.yaml';
  try {
    const path = findConfig(projectDir);
    const { data, locate } = path ? parseYaml(path) : { data: null, locate: nowhere };
    return validate(data, locate);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { config: {}, problems: error.problems, isBroken: () => true, locate: nowhere };
  }
}
