import { createReadStream, existsSync } from 'node:fs';

const LONGEST_LINE = 4 * 2 ** 20;
const NEWLINE = 10;

/** Each line of a log, in bounded memory: of an overlong line only the end is given, where an answer would be. */
export async function forEachLine(path: string, onLine: (line: string) => void): Promise<void> {
  if (!existsSync(path)) return;
  let pieces: Buffer[] = [];
  let held = 0;
  const hold = (piece: Buffer) => {
    pieces.push(piece);
    held += piece.length;
    while (held - (pieces[0]?.length ?? 0) >= LONGEST_LINE) held -= pieces.shift()?.length ?? 0;
  };
  const flush = () => {
    for (const line of Buffer.concat(pieces).toString('utf8').split('\n')) onLine(line.replace(/\r$/, ''));
    [pieces, held] = [[], 0];
  };
  for await (const chunk of createReadStream(path)) {
    const end = chunk.lastIndexOf(NEWLINE);
    if (end >= 0) {
      hold(chunk.subarray(0, end));
      flush();
    }
    hold(chunk.subarray(end + 1));
  }
  if (held > 0) flush();
}
