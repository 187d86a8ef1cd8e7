// The secrets in one of the user's private files, whatever its format.
import { closeSync, openSync, readSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { parseEnv } from 'node:util';
import { parse as parseToml } from 'smol-toml';
import { parseAllDocuments } from 'yaml';
import { isSource } from '../domain/evidence/exam/paths.js';
import { credentialsIn, type Field, fieldsIn, secretsOfField } from '../domain/secrets/credentials.js';
import { kindOfField, NAME_PARTS } from '../domain/secrets/names.js';
import { isSetting, looksRandom } from '../domain/secrets/values.js';
import { digest } from '../system/digest.js';
import { encodingOf } from '../system/text-file.js';

/** A larger file is read in pieces. A parser may refuse one, whose lines are still read. */
const PIECE = 2 ** 20;
/** Of a piece, read again with the next, so that no key or field is cut in two. */
const OVERLAP = 2 ** 14;
/** The parser takes seconds for a megabyte. Of a larger file, or one that it refuses, it gets only what is named as secret. */
const LARGEST_YAML = 2 ** 16;
/** Part of a secret's name, of a login, of a `.pgpass` line or of a random value. Most lines of a data file have none. */
const MAY_MATTER = new RegExp(
  `${NAME_PARTS}|://|@(tcp|unix)\\(|PRIVATE|^[^\\s:]+:(\\d+|\\*):|[a-z]\\d+[a-z]|\\d[a-z]+\\d`,
  'i',
);
const PUBLIC_BLOCK = /-----BEGIN [A-Z ]*(?:CERTIFICATE|PUBLIC KEY)[A-Z ]*-----[^-]*/g;
/** To the end of the line, as INI and properties files take it. A comment may have been one in use. */
const LINE = /^[ \t#;]*(?:export |set |- )?([\w.-]+)[ \t]*[=:][ \t]*([^\s"'`|>{[].*)$/gm;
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
      // The start of a line is not its value.
      const cutOff = held.includes('\n') ? held.length - held.lastIndexOf('\n') : 0;
      yield text.slice(0, text.length - cutOff).replace(/\r+\n?/g, '\n');
    }
  } finally {
    closeSync(file);
  }
}

/** A list's items go by the list's name, and `{ name, value }` by that name. */
function leavesOf(data: unknown, name = ''): Field[] {
  if (typeof data === 'string' || typeof data === 'number') return [[name, String(data)]];
  if (Array.isArray(data)) return data.flatMap((item) => leavesOf(item, name));
  if (typeof data !== 'object' || data === null) return [];
  const named = ('name' in data && data.name) || ('key' in data && data.key);
  const nameOf = (key: string) => {
    if (key === 'value') return typeof named === 'string' ? named : name;
    // What stands under `secrets` or `github-oauth` is named after a service.
    return /secrets|tokens|passwords|keys|oauth$/i.test(name) && kindOfField(key) === 'other' ? 'key' : key;
  };
  return Object.entries(data).flatMap(([key, value]) => leavesOf(value, nameOf(key)));
}

/** Settings files often have lines of comment, and commas that end a list. */
const parseJson = (text: string): unknown =>
  JSON.parse(text.replace(/^[ \t]*(\/\/|\/\*.*\*\/$|#|```).*/gm, '').replace(/,(?=[ \t]*\n\s*[\]}])/g, ''));

/** The entries that are named as secrets, each with the lines that go on from it, as documents of their own. */
function secretEntries(text: string): string {
  const entries: string[] = [];
  let depth: number | null = null;
  for (const line of text.split('\n')) {
    const [, indent = '', name = ''] = /^([ -]*)(?:["']?([\w.-]+)["']?:(?!\S))?/.exec(line) ?? [];
    if (depth !== null && (indent.length > depth || !line.trim())) entries.push(line.slice(depth));
    else if (name && ['password', 'secret'].includes(kindOfField(name))) {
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
    parseAllDocuments(yaml, options).map((each) => (each.errors.length === 0 ? each.toJS() : null));
  const whole = text.length <= LARGEST_YAML ? parse(text) : [null];
  return whole.includes(null) ? [whole, parse(secretEntries(text))] : whole;
}

/** Only a parser undoes a format's escapes and joins its lines. A file's name often does not say which. */
function parsedFields(text: string): Field[] {
  const by = (parse: (text: string) => unknown) => {
    try {
      return leavesOf(parse(text));
    } catch {
      return [];
    }
  };
  const json = by(parseJson);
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

/** A file that is one value goes by its own name or its folder's, as `master.key` and `secrets/db` do. */
function wholeFile(path: string, text: string): Field[] {
  const value = text.trim();
  if (/\n|^[{[#]|[=:] ?[^=]/.test(value)) return [];
  const names = [basename(path), basename(path).replace(/\.txt$/, ''), basename(dirname(path))];
  const isToken = /^(?=.*\d)(?=.*[A-Za-z])\S{16,}$/.test(value);
  return [...names, ...(isToken ? ['token'] : [])].map((name) => [name, value]);
}

/** A key is a secret under any name, as a line of its own, or as part of an address, as a webhook's is. */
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
  const fields = [...parsed, ...lineFields(lines, /^(machine|default)\s/m.test(text)), ...fieldsIn(lines)];
  return [
    ...credentialsIn(text, fields),
    ...parsed.flatMap(([, value]) => credentialsIn(value)),
    ...(isWhole ? wholeFile(path, text) : []).flatMap(secretsOfField),
    ...randomValues(fields, lines),
  ];
}

/** None for a binary file, or for a text that is among those `read`, as a checkout's copy mostly is. */
export function secretsInFile(path: string, size: number, read: Set<string>): string[] {
  const [found, ids] = [new Set<string>(), new Set<string>()];
  for (const piece of piecesOf(path)) {
    const id = digest(`${basename(dirname(path))}/${basename(path)} ${piece}`, 32);
    if (read.has(id)) continue;
    ids.add(id);
    // A part of a string keeps the whole of it in memory, which a copy does not.
    for (const secret of secretsInText(path, piece, size < PIECE)) found.add(structuredClone(secret));
  }
  for (const id of ids) read.add(id);
  return [...found];
}
