// Finds secrets in a file's bytes. They come as latin1 text: one character for each byte.
import { secretPartsOfMatch } from '../../domain/secrets/leaks.js';
import { looksRandom } from '../../domain/secrets/values.js';
import { finder } from '../../domain/text/finder.js';
import { formsOf, TOKEN_SHAPE } from '../../domain/text/secrets.js';
import { recognise } from './secretlint.js';

export interface Sighting {
  line: number;
  /** Null for a known secret. */
  kind: string | null;
  /** The secret itself. A private key has one for each line. */
  parts: string[];
}

/** Takes a file's pieces in turn, and gives the secrets that it has not given before. */
export type Scan = (piece: string) => Promise<Sighting[]>;

/** This much of a piece is read again with the next. It is longer than any form of a known secret, and than a private key. */
const OVERLAP = 2 ** 14;

export const asBytes = (text: string) => Buffer.from(text).toString('latin1');
/** Without its NULs, ASCII in UTF-16 or UTF-32 is ASCII, whatever the byte order and wherever it starts. */
const withoutNuls = (bytes: string) => bytes.replaceAll('\0', '');

function encodingsOf(form: string): string[] {
  if (form.includes('\0')) return [];
  if (/^[ -~]*$/.test(form)) return [form];
  const wide = () => Buffer.from(form, 'utf16le');
  return [asBytes(form), ...[wide(), wide().swap16()].map((bytes) => withoutNuls(bytes.toString('latin1')))];
}

function linesIn(text: string, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at++) if (text.charCodeAt(at) === 10) count++;
  return count;
}

export function scanner(secrets: string[]): (path: string) => Scan {
  const sources = new Map(
    secrets.flatMap((secret) =>
      formsOf(secret)
        .flatMap(encodingsOf)
        .map((form) => [form, secret]),
    ),
  );
  const find = finder([...sources.keys()]);
  const matchesIn = async (path: string, text: string) => {
    const known = find(text).map(([start, end]) => {
      return { start, kind: null, parts: [asBytes(sources.get(text.slice(start, end)) ?? '')] };
    });
    // secretlint has no rule for some services, such as GitLab and Stripe.
    const shaped = [...text.matchAll(TOKEN_SHAPE)].flatMap(({ 0: token, index: start }) =>
      looksRandom(token) || /^A[KS]IA/.test(token) ? { kind: 'access token', start, end: start + token.length } : [],
    );
    const recognised = [...(await recognise(path, text)), ...shaped].map(({ kind, start, end }) => {
      return { start, kind, parts: secretPartsOfMatch(text.slice(start, end)) };
    });
    return [...known, ...recognised].filter(({ parts }) => parts.length > 0).sort((a, b) => a.start - b.start);
  };
  return (path) => {
    const seen = new Set<string>();
    let [held, firstLine] = ['', 1];
    return async (piece) => {
      const text = held + withoutNuls(piece);
      const sightings: Sighting[] = [];
      let [line, at] = [firstLine, 0];
      for (const { start, kind, parts } of await matchesIn(path, text)) {
        [line, at] = [line + linesIn(text, at, start), start];
        const id = JSON.stringify([kind === null, parts]);
        // A substring would keep the whole piece in memory, so the parts are cloned.
        if (!seen.has(id)) sightings.push({ line, kind, parts: structuredClone(parts) });
        seen.add(id);
      }
      held = text.slice(-OVERLAP);
      firstLine += linesIn(text, 0, text.length - held.length);
      return sightings;
    };
  };
}
