/**
 * Runs `compute`, which cannot wait for a file, again and again until it has had every file that it asks for.
 * Its `read` gives null for a file that is missing or not fetched yet. `fetch` gives the texts of `paths`, in order.
 */
export async function withFilesOnDemand<T>(
  compute: (read: (path: string) => string | null) => T,
  fetch: (paths: string[]) => Promise<(string | null)[]>,
): Promise<T> {
  const texts = new Map<string, string | null>();
  for (;;) {
    const wanted = new Set<string>();
    const result = compute((path) => {
      if (!texts.has(path)) wanted.add(path);
      return texts.get(path) ?? null;
    });
    if (wanted.size === 0) return result;
    const paths = [...wanted];
    const fetched = await fetch(paths);
    for (const [index, path] of paths.entries()) texts.set(path, fetched[index] ?? null);
  }
}
