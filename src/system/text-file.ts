import { chmodSync, mkdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import prettyBytes from 'pretty-bytes';
import { codeOf, messageOf, UserError } from '../domain/text/problems.js';
import { isDiskFull } from './disk.js';
import { createOnce, removeTemporaries, writeAtomically } from './files.js';

type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

export interface TextFile {
  path: string;
  /** With LF line ends and no BOM. */
  text: string;
  /** With the BOM and line ends that it has. */
  saved: string;
  encoding: Encoding;
}

const LINE_END = /\r\r?\n|\r|\n/g;
const MIB = 2 ** 20;

function readBytes(path: string, maxBytes: number): Buffer {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new UserError({ cause: `${path} is not a file.`, fix: 'Put a text file there.' });
    if (stats.size <= maxBytes) return readFileSync(path);
    const fix = 'Shorten it: move logs and data to files of their own.';
    throw new UserError({ cause: `${path} is larger than ${prettyBytes(maxBytes, { binary: true })}.`, fix });
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (codeOf(error) === 'ENOENT') {
      throw new UserError({ cause: `${path} does not exist.`, fix: 'Check the path, and its target if it is a link.' });
    }
    throw new UserError({ cause: `Cannot read ${path} (${messageOf(error)}).`, fix: 'Check its permissions.' });
  }
}

/** UTF-8, unless a BOM says otherwise. Nothing is guessed. */
export function encodingOf(bytes: Uint8Array): Encoding {
  return getBOMEncoding(bytes) ?? 'utf-8';
}

export function encode(text: string, encoding: Encoding): Buffer {
  const bytes = Buffer.from(text, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

function decode(path: string, bytes: Buffer): TextFile {
  const encoding = encodingOf(bytes);
  const saved = new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
  return { path, saved, encoding, text: saved.replace(/^\ufeff/, '').replace(LINE_END, '\n') };
}

export class NotText extends UserError {
  constructor({ path, text }: TextFile) {
    const line = text.split('\n').findIndex((each) => each.includes('\0') || each.includes('\ufffd')) + 1;
    const why = text.includes('\0')
      ? 'It has a NUL byte, as binary data and UTF-16 with no BOM do.'
      : 'The file may be in another encoding, such as GBK or Windows-1252.';
    super({
      cause: `${path}:${line}: this is not UTF-8 text. ${why}`,
      fix: 'Save it as UTF-8 from your editor, or convert it, as with `iconv -f GBK -t UTF-8`.',
    });
  }
}

/** Reads a file as people save it. Throws `UserError` if it is missing, too large or not text. */
export function readTextFile(path: string, { maxBytes = MIB } = {}): TextFile {
  const bytes = readBytes(path, maxBytes);
  const file = decode(path, bytes);
  if (file.text.includes('\0') || !encode(file.saved, file.encoding).equals(bytes)) throw new NotText(file);
  return file;
}

/** For a file that is searched and never written back, so that bytes which are no text can be passed over. */
export function skimTextFile(path: string): string {
  return decode(path, readBytes(path, Number.POSITIVE_INFINITY)).text;
}

/** `text` with the file's BOM. The lines before and after the change keep their ends, and new ones get the usual one. */
function savedForm({ saved, text: before }: TextFile, text: string): string {
  const [lines, wanted] = [before.split('\n'), text.split('\n')];
  const ends: string[] = saved.match(LINE_END) ?? [];
  const count = (end: string) => ends.filter((each) => each === end).length;
  const usual = ['\n', '\r\n', '\r'].reduce((best, end) => (count(end) > count(best) ? end : best));
  const shift = lines.length - wanted.length;
  const firstChange = wanted.findIndex((line, index) => line !== lines[index]);
  const lastChange = wanted.findLastIndex((line, index) => line !== lines[index + shift]);
  const endOf = (index: number) => {
    if (index === wanted.length - 1) return '';
    if (firstChange < 0 || index < firstChange) return ends[index] ?? usual;
    return (index > lastChange && ends[index + shift]) || usual;
  };
  return (saved.startsWith('\ufeff') ? '\ufeff' : '') + wanted.map((line, index) => line + endOf(index)).join('');
}

/** Replaces the file's text, atomically, in its own encoding. The file keeps its mode, and a link stays a link. */
export function writeTextFile(file: TextFile, text: string): void {
  const { path, encoding } = file;
  try {
    const target = realpathSync(path);
    const mode = statSync(target).mode & 0o7777;
    removeTemporaries(dirname(target));
    writeAtomically(target, encode(savedForm(file, text), encoding), mode);
    // A new file's mode is narrowed by the umask.
    chmodSync(target, mode);
  } catch (error) {
    // A run waits for room, where a `UserError` would cost it its result.
    if (isDiskFull(error)) throw error;
    const fix = 'Check the permissions of its folder.';
    throw new UserError({ cause: `Cannot write ${path} (${messageOf(error)}).`, fix });
  }
}

/** Creates a file for people to read, and its folder. False if there is one by that name. */
export function createTextFile(path: string, text: string): boolean {
  try {
    mkdirSync(dirname(path), { recursive: true });
    removeTemporaries(dirname(path));
    return createOnce(path, text, 0o666);
  } catch (error) {
    const fix = 'Check the permissions of its folder, and the room on its disk.';
    throw new UserError({ cause: `Cannot write ${path} (${messageOf(error)}).`, fix });
  }
}
