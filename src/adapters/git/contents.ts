// What files in git hold, of any size and in little memory. Texts have a character for each byte.
import { createReadStream, existsSync } from 'node:fs';
import { join } from 'node:path';
import { BYTES } from './edits.js';
import type { Git } from './git.js';

export interface Piece {
  id: string;
  text: string;
}

/** What Git LFS commits in place of a file, and the most bytes that it takes. */
export const LARGEST_POINTER = 1024;
export const POINTER = /^version \S+\n(?:ext-.*\n)*oid sha256:([\da-f]{64})\n/;
const PIECE = 2 ** 20;

async function* blobPieces(git: Git, ids: string[]): AsyncGenerator<Piece> {
  let [pending, id, left] = ['', '', 0];
  for await (const chunk of git.stream(['cat-file', '--batch'], `${ids.join('\n')}\n`)) {
    pending += chunk.toString('latin1');
    for (;;) {
      if (left === 0) {
        const [header, name = '', size] = /^\n?(\w+) \w+(?: (\d+))?\n/.exec(pending) ?? [];
        if (!header) break;
        if (size === undefined) throw new Error(`git has no object ${name} in ${git.dir}.`);
        [pending, id, left] = [pending.slice(header.length), name, Number(size)];
      }
      const size = Math.min(left, PIECE);
      if (pending.length < size) break;
      yield { id, text: pending.slice(0, size) };
      [pending, left] = [pending.slice(size), left - size];
    }
  }
}

/** The pieces of each blob, in order. An LFS pointer is followed by the file that would be pushed with it. */
export async function* contentsOf(git: Git, ids: string[]): AsyncGenerator<Piece> {
  if (ids.length === 0) return;
  let store: string | undefined;
  for await (const { id, text } of blobPieces(git, ids)) {
    const [, oid] = POINTER.exec(text) ?? [];
    if (oid) store ??= /^LocalMediaDir=(.*)/m.exec((await git.ask(['lfs', 'env'])) ?? '')?.[1] ?? '';
    const file = oid && store && join(store, oid.slice(0, 2), oid.slice(2, 4), oid);
    const isStored = file && existsSync(file);
    // The pointer's own lines would shift the numbers of the file's.
    yield { id, text: isStored ? text.replaceAll('\n', ' ') : text };
    if (!isStored) continue;
    for await (const large of createReadStream(file, { encoding: 'latin1', highWaterMark: PIECE }))
      yield { id, text: large };
  }
}

/** Whether one file of the commit holds all these texts. */
export async function holdsTexts(git: Git, commit: string, texts: string[]): Promise<boolean> {
  const grep = ['grep', '--quiet', '--fixed-strings', '--all-match', '-f', '-', commit, '--', ':(top)'];
  return (await git.attempt(grep, { ...BYTES, input: `${texts.join('\n')}\n` })).ok;
}
