export type Range = [start: number, end: number];

const LONGEST_WINDOW = 8;
const SLOTS = 2 ** 16;
const BASE = 31;

const step = (hash: number, code: number) => (Math.imul(hash, BASE) + code) | 0;

/**
 * Finds many strings at once, by a rolling hash of how each begins. A search for each in turn would take the text's
 * length times their number, and a folder of keys has thousands. Ranges come in order, and may overlap.
 */
export function finder(strings: string[]): (text: string) => Range[] {
  const wanted = new Set(strings.filter(Boolean));
  const window = [...wanted].reduce((shortest, { length }) => Math.min(shortest, length), LONGEST_WINDOW);
  const lengths = new Map<number, number[]>();
  const isUsed = new Uint8Array(SLOTS);
  for (const string of [...wanted].sort((a, b) => b.length - a.length)) {
    let hash = 0;
    for (let at = 0; at < window; at++) hash = step(hash, string.charCodeAt(at));
    const known = lengths.get(hash) ?? [];
    if (known.at(-1) !== string.length) known.push(string.length);
    lengths.set(hash, known);
    isUsed[hash & (SLOTS - 1)] = 1;
  }
  const leaving = (BASE ** window) | 0;
  return (text) => {
    const ranges: Range[] = [];
    for (let at = 0, hash = 0; at < text.length; at++) {
      hash = step(hash, text.charCodeAt(at));
      if (at >= window) hash = (hash - Math.imul(text.charCodeAt(at - window), leaving)) | 0;
      const start = at + 1 - window;
      if (start < 0 || !isUsed[hash & (SLOTS - 1)]) continue;
      const length = lengths
        .get(hash)
        ?.find((each) => start + each <= text.length && wanted.has(text.slice(start, start + each)));
      if (length) ranges.push([start, start + length]);
    }
    return ranges;
  };
}
