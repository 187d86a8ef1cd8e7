import { isAscii, isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';

export type Encoding = 'utf8' | 'utf16le' | 'utf16be' | 'gbk' | 'windows1252';

// Loaded on first use: nearly every file is UTF-8, and the CLI starts faster without the tables.
const iconv = (): typeof import('iconv-lite') => createRequire(import.meta.url)('iconv-lite');

const BOMS: [Encoding, Buffer][] = [
  ['utf8', Buffer.from([0xef, 0xbb, 0xbf])],
  ['utf16le', Buffer.from([0xff, 0xfe])],
  ['utf16be', Buffer.from([0xfe, 0xff])],
];

export function encode(text: string, encoding: Encoding): Buffer {
  return encoding === 'utf8' ? Buffer.from(text) : iconv().encode(text, encoding);
}

/** Shell tools append UTF-8 to files of any encoding. Short GBK words can pass for UTF-8, but not for wide characters. */
function isAppendedUtf8(line: Buffer): boolean {
  return isUtf8(line) && line.some((byte) => byte >= 0xe0);
}

export function decodeLine(line: Buffer, encoding: Encoding): string {
  if (encoding === 'utf16le' || encoding === 'utf16be') return iconv().decode(line, encoding, { stripBOM: false });
  if (encoding === 'utf8' || isAscii(line) || isAppendedUtf8(line)) return line.toString();
  return iconv().decode(line, encoding === 'gbk' ? 'gb18030' : encoding);
}

/** Spaces and line ends have a zero byte in UTF-16 whatever the language, and its side tells the byte order. */
function utf16Order(bytes: Buffer): Encoding | null {
  const isStrayZero = isUtf8(bytes) && bytes.filter((byte) => byte === 0).length * 10 < bytes.length;
  if (isStrayZero || bytes.length % 2 !== 0) return null;
  const asciiCount = (encoding: Encoding) => decodeLine(bytes, encoding).replace(/[^\t\n\r -~]/g, '').length;
  const [little, big] = [asciiCount('utf16le'), asciiCount('utf16be')];
  if (little === big) return null;
  return little > big ? 'utf16le' : 'utf16be';
}

function legacyEncoding(bytes: Buffer): Encoding | null {
  const lines = bytes.toString('latin1').split(/[\r\n]/);
  const raw = lines.filter((line) => !isAppendedUtf8(Buffer.from(line, 'latin1'))).join('\n');
  const pairs = raw.match(/[\x81-\xfe][0-\xfe]/g) ?? [];
  // Many other encodings are valid GBK too, but only Chinese text is mostly its punctuation and everyday characters.
  const everyday = pairs.filter((pair) => /[\xa1-\xa3\xb0-\xd7][\xa1-\xfe]/.test(pair)).length;
  const damaged = iconv().decode(Buffer.from(raw, 'latin1'), 'gb18030').split('\ufffd').length - 1;
  if (everyday * 2 >= pairs.length && everyday > damaged * 10) return 'gbk';
  // Western text has accents here and there, never long runs of them.
  return /[\x80-\xff]{4}/.test(raw) ? null : 'windows1252';
}

/** `encoding` is null when it cannot be told. */
export function detectEncoding(bytes: Buffer): { encoding: Encoding | null; bom: Buffer } {
  const marked = BOMS.find(([, bom]) => bom.equals(bytes.subarray(0, bom.length)));
  if (marked) return { encoding: marked[0], bom: marked[1] };
  const bom = Buffer.alloc(0);
  if (bytes.includes(0)) return { encoding: utf16Order(bytes), bom };
  return { encoding: isUtf8(bytes) ? 'utf8' : legacyEncoding(bytes), bom };
}
