import { chmodSync, mkdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import prettyBytes from 'pretty-bytes';
import { codeOf, messageOf, UserError } from '../domain/text/problems.js';
import { isDiskFull } from './disk.js';
import { decodeLine, detectEncoding, type Encoding, encode } from './encodings.js';
import { createOnce, removeTemporaries, writeAtomically } from './files.js';

interface Line {
  text: string;
  bytes: Buffer;
  /** As saved; empty on the last line. */
  end: string;
}

export interface TextFile {
  path: string;
  /** With LF line ends and no BOM. */
  text: string;
  encoding: Encoding;
  bom: Buffer;
  lines: Line[];
}

export interface ReadOptions {
  /** 1 MiB unless given. */
  maxBytes?: number;
  /** For a file that is only added to: what cannot be decoded is taken for UTF-8, not refused. */
  lenient?: boolean;
}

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

function splitLines(bytes: Buffer, encoding: Encoding): Line[] {
  const width = encoding.startsWith('utf16') ? 2 : 1;
  // One character per code unit, so that positions in it are positions in the file.
  const units = width === 2 ? decodeLine(bytes, encoding) : bytes.toString('latin1');
  const lines: Line[] = [];
  let start = 0;
  for (const { 0: end, index } of units.matchAll(/\r*\n|\r|$/g)) {
    const saved = bytes.subarray(start * width, end ? index * width : undefined);
    lines.push({ text: decodeLine(saved, encoding), bytes: saved, end });
    start = index + end.length;
  }
  return lines;
}

/** Reads a file as people save it. Throws `UserError` if it is missing, too large or not text. */
export function readTextFile(path: string, { maxBytes = MIB, lenient = false }: ReadOptions = {}): TextFile {
  const bytes = readBytes(path, maxBytes);
  const { encoding: detected, bom } = detectEncoding(bytes);
  const encoding = detected ?? 'utf8';
  const lines = splitLines(bytes.subarray(bom.length), encoding);
  const text = lines.map((line) => line.text).join('\n');
  if (!lenient && (!detected || text.includes('\0'))) {
    throw new UserError({ cause: `${path} is not text in a known encoding.`, fix: 'Save it as plain UTF-8 text.' });
  }
  return { path, text, encoding, bom, lines };
}

function usualLineEnd(lines: Line[]): string {
  const count = (end: string) => lines.filter((line) => line.end === end).length;
  return ['\n', '\r\n', '\r'].reduce((best, end) => (count(end) > count(best) ? end : best));
}

/**
 * Replaces the file's text, atomically, in its own encoding and line ends.
 * The lines before and after the change keep their bytes; the file keeps its mode, and a link stays a link.
 */
export function writeTextFile({ path, lines, encoding, bom }: TextFile, text: string): void {
  const wanted = text.split('\n');
  const shift = lines.length - wanted.length;
  const firstChange = wanted.findIndex((line, index) => line !== lines[index]?.text);
  const lastChange = wanted.findLastIndex((line, index) => line !== lines[index + shift]?.text);
  const usualEnd = usualLineEnd(lines);
  const parts = wanted.flatMap((line, index) => {
    const isBefore = firstChange < 0 || index < firstChange;
    const kept = isBefore ? lines[index] : index > lastChange ? lines[index + shift] : undefined;
    const end = index === wanted.length - 1 ? '' : kept?.end || usualEnd;
    return [kept?.bytes ?? encode(line, encoding), encode(end, encoding)];
  });
  try {
    const target = realpathSync(path);
    const mode = statSync(target).mode & 0o7777;
    removeTemporaries(dirname(target));
    writeAtomically(target, Buffer.concat([bom, ...parts]), mode);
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
