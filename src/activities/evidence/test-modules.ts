// Rust files that only tests are built with, as after `#[cfg(test)] mod helpers;`.
import { type FileChange, readBlobs } from '../../adapters/git/diffs.js';
import type { Git } from '../../adapters/git/git.js';
import type { MixedFormat } from '../../domain/evidence/exam/mixed-files.js';

export interface Sides {
  base: string;
  commit: string;
}

/** The file's module and each one above it, with every file that could declare it. */
function declarationsOf(path: string): { name: string; file: string }[] {
  const names = path.replace(/(\/mod)?\.rs$/, '').split('/');
  return names.flatMap((name, depth) => {
    const above = names.slice(0, depth).join('/');
    const files = ['lib.rs', 'main.rs', 'mod.rs'].map((root) => (above ? `${above}/${root}` : root));
    return [...files, `${above}.rs`].map((file) => ({ name, file }));
  });
}

/** A file that the base has is what the base says, so that a change cannot turn it into something else. */
export async function testModules(git: Git, sides: Sides, changed: FileChange[], rust: MixedFormat): Promise<string[]> {
  const places = changed
    .filter(({ path }) => path.endsWith('.rs') && !path.includes('\n'))
    .flatMap(({ path, before }) =>
      declarationsOf(path).map(({ name, file }) => ({
        path,
        name,
        blob: `${before ? sides.base : sides.commit}:${file}`,
      })),
    );
  const blobs = await readBlobs(git, [...new Set(places.map(({ blob }) => blob))]);
  const declared = new Map(
    [...blobs].map(([blob, text]) => [
      blob,
      rust.judging(text, text).map((item) => /\bmod\s+(\w+)\s*;$/.exec(item)?.[1]),
    ]),
  );
  return places.filter(({ name, blob }) => declared.get(blob)?.includes(name)).map(({ path }) => path);
}
