// The secrets in one of the user's private files, whatever its format.
import { closeSync, openSync, readSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { parseEnv } from 'node:util';
import { parse as parseToml } from 'smol-toml';
import { type Document, parseAllDocuments, visit } from 'yaml';
import { isSource } from '../domain/evidence/exam/paths.js';
import { credentialsIn, type Field, fieldsIn, secretsOfField } from '../domain/secrets/credentials.js';
import { isAboutASecret, kindOfField, NAME_PARTS } from '../domain/secrets/names.js';
import { isPassphrase, isSetting, looksRandom } from '../domain/secrets/values.js';
import { digest } from '../system/digest.js';
import { encodingOf } from '../system/text-file.js';

/** A larger file is read in pieces. If no parser accepts a piece, it is still read line by line. */
const PIECE = 2 ** 20;
/** This much of a piece is read again with the next, so that no key or field is cut in two. */
const OVERLAP = 2 ** 14;
/** Parsing a megabyte takes seconds. In a file that is larger than this, or invalid, only secret-looking entries are parsed. */
const LARGEST_YAML = 2 ** 16;
/** Part of a secret's name, of a login, of a `.pgpass` line or of a random value. Most lines of a data file have none. */
const MAY_MATTER = new RegExp(
  `${NAME_PARTS}|://|@(tcp|unix)\\(|PRIVATE|^[^\\s:]+:(\\d+|\\*):|[a-z]\\d+[a-z]|\\d[a-z]+\\d`,
  'i',
);
const PUBLIC_BLOCK = /-----BEGIN [A-Z ]*(?:CERTIFICATE|PUBLIC KEY)[A-Z ]*-----[^-]*/g;
/** A value runs to the end of its line, as in INI files. A line that is commented out may hold a real secret too. */
const LINE = /^[ \t#;]*(?:export |set |- )?([\w.-]+)[ \t]*[=:][ \t]*([^\s"'`|>{[].*)$/gm;
/** A value whose lines end in a backslash, as in properties files, TOML and scripts. */
const CONTINUED = /^[ \t]*(?:export )?([\w.-]+)[ \t]*[=:]((?:.*\\\n)+.*)/gm;
/** The entries of such a section are secrets, each named after its service. */
const SECRET_SECTION = /(credentials?|secrets|tokens|passwords|api[_-]?keys)$/i;
/** In such a section, `key` is a secret and not the key of a map. */
const KEY_SECTION = /crypt|cipher|signing|jwt|hmac|licen[cs]e|auth|secret|credential|(^|[_.-])api$/i;
const NETRC = /(?:^|\s)password\s+(?:"([^"\n]*)"|(\S+))/g;
const PGPASS = /^[^\s:#]+:(?:\d+|\*):[^\s:]+:[^\s:]+:(.+)$/gm;
const SCRIPT = /\.(\w*sh|bat|cmd|sql)$/;

function* piecesOf(path: string): Generator<string> {
  const [file, buffer] = [openSync(path, 'r'), Buffer.allocUnsafe(PIECE)];
  try {
    let size = readSync(file, buffer);
    const decoder = new TextDecoder(encodingOf(buffer.subarray(0, size)));
    for (let held = ''; size > 0 || held; size = readSync(file, buffer)) {
      const text = held + decoder.decode(buffer.subarray(0, size), { stream: true });
      if (text.slice(0, OVERLAP).includes('\0')) return;
      held = size === PIECE ? text.slice(-OVERLAP) : '';
      // The last line may be cut short, so it is left for the next piece.
      const cutOff = held.includes('\n') ? held.length - held.lastIndexOf('\n') : 0;
      yield text.slice(0, text.length - cutOff).replace(/\r+\n?/g, '\n');
    }
  } finally {
    closeSync(file);
  }
}

/** The name that an entry is judged by, which depends on the section that it is in. */
function nameInSection(key: string, section: string): string {
  if (/^key$/i.test(key) && KEY_SECTION.test(section)) return 'secret';
  if (kindOfField(key) !== 'other' || isAboutASecret(key)) return key;
  if (SECRET_SECTION.test(section)) return 'secret';
  // Deeper in such a section, settings stand beside the secrets, so the name is made an ambiguous one.
  if (/^secret(_|$)/.test(section)) return `secret_${key}`;
  return /secrets|tokens|passwords|keys|oauth$/i.test(section) ? 'key' : key;
}

/** Each value with its name. A list's items take the list's name, and the `value` of `{ name, value }` takes `name`. */
function leavesOf(data: unknown, name = '', isInList = false): Field[] {
  if (typeof data === 'string' || typeof data === 'number') return [[name, String(data)]];
  if (Array.isArray(data)) return data.flatMap((item) => leavesOf(item, name, true));
  if (typeof data !== 'object' || data === null) return [];
  const label = ('name' in data && data.name) || ('key' in data && data.key);
  const nameOf = (key: string, value: unknown) => {
    if (key === 'value') return typeof label === 'string' ? label : name;
    if (!/^key$/i.test(key)) return nameInSection(key, name);
    // Beside a `value`, or in a list's row, `key` is the row's label.
    if ('value' in data || (isInList && 'name' in data)) return key;
    return !isInList && isPassphrase(String(value)) ? 'secret' : nameInSection(key, name);
  };
  return Object.entries(data).flatMap(([key, value]) => leavesOf(value, nameOf(key, value)));
}

/** The lines of a wrapped value as the file shows them, without indents, quotes and closing backslashes. */
const linesOfValue = (source: string) =>
  source
    .trim()
    .replace(/^["']+|["']+$/g, '')
    .split('\n')
    .map((line) => line.replace(/\\$/, '').trim())
    .filter(Boolean);

/** The parser joins a wrapped value, but printing the file shows its lines. So the value becomes a list of both. */
function withWrappedLines(document: Document, yaml: string): unknown {
  visit(document, {
    Scalar(place, node) {
      if (place === 'key' || !node.range || node.type === 'BLOCK_LITERAL') return;
      const lines = linesOfValue(yaml.slice(node.range[0], node.range[1]).replace(/^>.*/, ''));
      if (lines.length > 1) node.value = [node.value, ...lines];
    },
  });
  return document.toJS();
}

/** Settings files often have lines of comment, and commas that end a list. */
const parseLooseJson = (text: string): unknown =>
  JSON.parse(text.replace(/^[ \t]*(\/\/|\/\*.*\*\/$|#|```).*/gm, '').replace(/,(?=[ \t]*\n\s*[\]}])/g, ''));

/** Each secret-looking entry, with the lines indented under it, as a YAML document of its own. */
function secretEntries(text: string): string {
  const entries: string[] = [];
  let depth: number | null = null;
  for (const line of text.split('\n')) {
    const [, indent = '', name = ''] = /^([ -]*)(?:["']?([\w.-]+)["']?:(?!\S))?/.exec(line) ?? [];
    if (depth !== null && (indent.length > depth || !line.trim())) entries.push(line.slice(depth));
    else if (['password', 'secret', 'ambiguous'].includes(kindOfField(name)) || KEY_SECTION.test(name)) {
      depth = indent.length;
      entries.push('---', line.slice(depth));
    } else depth = null;
  }
  return entries.join('\n');
}

function parseYaml(text: string): unknown {
  if (!/^[ -]*[\w"'.-]+:\s/m.test(text)) return null;
  const options = { uniqueKeys: false, logLevel: 'silent', schema: 'failsafe' } as const;
  const parse = (yaml: string) =>
    parseAllDocuments(yaml, options).map((each) => (each.errors.length === 0 ? withWrappedLines(each, yaml) : null));
  const whole = text.length <= LARGEST_YAML ? parse(text) : [null];
  return whole.includes(null) ? [whole, parse(secretEntries(text))] : whole;
}

/** Only a parser undoes a format's escapes and joins its lines. Each is tried, since a file's name may not give its format. */
function parsedFields(text: string): Field[] {
  const by = (parse: (text: string) => unknown) => {
    try {
      return leavesOf(parse(text));
    } catch {
      return [];
    }
  };
  const json = by(parseLooseJson);
  if (json.length > 0) return json;
  const dotenv = by(parseEnv).filter(([name]) => /^[\w.-]+$/.test(name));
  return [...dotenv, ...by(parseToml), ...by(parseYaml)].filter(([name]) => name);
}

function lineFields(text: string, isNetrc: boolean): Field[] {
  const unescaped = (value: string) => value.replace(/\\(.)/g, '$1');
  const assigned = [...text.matchAll(LINE)].map(
    ([, name = '', value = '']): Field => [name, value.split(/ [#;]/)[0] ?? ''],
  );
  const netrc = isNetrc ? [...text.matchAll(NETRC)] : [];
  const passwords = [...netrc, ...text.matchAll(PGPASS)].map(
    ([, one, other]): Field => ['password', one ?? other ?? ''],
  );
  return [...assigned, ...passwords].flatMap(([name, value]): Field[] => [
    [name, value],
    [name, unescaped(value)],
  ]);
}

function continuedFields(text: string): Field[] {
  return [...text.matchAll(CONTINUED)].flatMap(([, name = '', source = '']) => {
    const lines = linesOfValue(source);
    return [lines.join(''), ...lines].map((value): Field => [name, value]);
  });
}

/** A file that is one value goes by its own name or its folder's, as `master.key` and `secrets/db` do. */
function wholeFile(path: string, text: string): Field[] {
  const value = text.trim();
  if (/\n|^[{[#]|[=:] ?[^=]/.test(value)) return [];
  const names = [basename(path), basename(path).replace(/\.txt$/, ''), basename(dirname(path))];
  const isToken = /^(?=.*\d)(?=.*[A-Za-z])\S{16,}$/.test(value);
  return [...names, ...(isToken ? ['token'] : [])].map((name) => [name, value]);
}

/** A value that looks random is a secret: under any name, alone on a line, or in the path of an address. */
function randomValues(fields: Field[], text: string): string[] {
  const values = fields.flatMap(([name, value]) => {
    if (kindOfField(name) === 'public') return [];
    return value.includes('://') && isSetting(value) ? value.split(/[/?&=#]/).slice(3) : value;
  });
  const lines = text.split('\n').filter((line) => !/[=:][^=]/.test(line));
  return [...values, ...lines].map((value) => value.trim()).filter(looksRandom);
}

function secretsInText(path: string, whole: string, isWhole: boolean): string[] {
  const text = whole.replace(PUBLIC_BLOCK, '');
  if (isSource(path) && !SCRIPT.test(path)) return credentialsIn(text, fieldsIn(text, true));
  const parsed = parsedFields(text).filter(([name, value]) => MAY_MATTER.test(`${name} ${value}`));
  const lines = text
    .split('\n')
    .filter((line) => MAY_MATTER.test(line))
    .join('\n');
  const fields = [
    ...parsed,
    ...continuedFields(text),
    ...lineFields(lines, /^(machine|default)\s/m.test(text)),
    ...fieldsIn(lines),
  ];
  return [
    ...credentialsIn(text, fields),
    ...parsed.flatMap(([, value]) => credentialsIn(value)),
    ...(isWhole ? wholeFile(path, text) : []).flatMap(secretsOfField),
    ...randomValues(fields, lines),
  ];
}

/** Skips a binary file, and each piece that is in `read`. The other pieces are added to `read`. */
export function secretsInFile(path: string, size: number, read: Set<string>): string[] {
  const [found, ids] = [new Set<string>(), new Set<string>()];
  for (const piece of piecesOf(path)) {
    const id = digest(`${basename(dirname(path))}/${basename(path)} ${piece}`, 32);
    if (read.has(id)) continue;
    ids.add(id);
    // A substring would keep the whole piece in memory, so it is cloned.
    for (const secret of secretsInText(path, piece, size < PIECE)) found.add(structuredClone(secret));
  }
  for (const id of ids) read.add(id);
  return [...found];
}
