import { mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Piece } from '../domain/prd/piece.js';
import type { SplitMaterial } from '../domain/prompts/prd-briefs.js';
import { readRecord, writeAtomically } from '../system/files.js';
import type { Home } from '../system/home.js';

function recordAt<T>(path: string) {
  return {
    read: () => readRecord<T>(path),
    remove: () => rmSync(path, { force: true }),
    write(value: T) {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      writeAtomically(path, JSON.stringify(value));
    },
  };
}

/** A split's question and its paid answer. They lie outside the run's folder, so that they outlast its logs. */
export function savedSplit(home: Home, name: string) {
  const dir = join(home.dir, 'splits', name);
  return {
    question: recordAt<SplitMaterial>(join(dir, 'question.json')),
    answer: recordAt<Piece[]>(join(dir, 'answer.json')),
  };
}
