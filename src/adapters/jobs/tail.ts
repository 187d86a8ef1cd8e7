import { closeSync, existsSync, openSync, readdirSync, readSync } from 'node:fs';
import { join } from 'node:path';

const CHUNK = 2 ** 20;
const NEWLINE = 10;

/** Each call gives the lines that a job's logs have gained since the last one. */
export function tailJob(dir: string, narrate: (line: string) => string | null): () => Generator<string> {
  const offsets = new Map<string, number>();
  const buffer = Buffer.alloc(CHUNK);
  return function* () {
    const names = existsSync(dir) ? readdirSync(dir).filter((name) => name.endsWith('.log')) : [];
    for (const name of names.sort()) {
      const file = openSync(join(dir, name), 'r');
      try {
        for (;;) {
          const offset = offsets.get(name) ?? 0;
          const read = readSync(file, buffer, 0, CHUNK, offset);
          if (read === 0) break;
          const length = (read === CHUNK && buffer.lastIndexOf(NEWLINE) + 1) || read;
          offsets.set(name, offset + length);
          for (const line of buffer.toString('utf8', 0, length).split('\n')) {
            const shown = name.endsWith('.stderr.log') ? line : line && narrate(line);
            if (shown?.trim()) yield shown;
          }
        }
      } finally {
        closeSync(file);
      }
    }
  };
}
