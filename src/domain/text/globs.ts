import picomatch from 'picomatch';

/** Web frameworks name folders `(admin)` and `[...slug]`, which picomatch takes for a group and a set of characters. */
function readingsOf(glob: string): string[] {
  const pattern = glob.replace(/(?<![?*+@!\\])\(([^()|]*)\)/g, '\\($1\\)');
  return [pattern, pattern.replace(/(?<!\\)[[\]]/g, '\\$&')];
}

/** Globs are relative to the repository's root, and one that names a folder covers all that is in it. */
export function globMatcher(globs: string[]): (path: string) => boolean {
  const patterns = globs.map((glob) => glob.replace(/^\.?\/|\/+$/g, '')).filter(Boolean);
  const matches = picomatch(
    [...new Set(patterns.flatMap(readingsOf))].flatMap((pattern) => [pattern, `${pattern}/**`]),
    { dot: true, nonegate: true },
  );
  return (path) => matches(path);
}
