export interface Lane {
  index: number;
  /** How many lanes there are. */
  of: number;
}

/**
 * Does `work` for each item, at most `most` at once, and gives the results in order. After a failure no further item is
 * begun, but those in hand are waited for, since their calls are paid for.
 */
export async function sideBySide<Item, Result>(
  items: Item[],
  most: number,
  work: (item: Item, lane: Lane) => Promise<Result>,
): Promise<Result[]> {
  const queue = [...items.entries()];
  const of = Math.min(most, items.length);
  const results: Result[] = [];
  const errors: unknown[] = [];
  const drain = async (index: number) => {
    for (let next = queue.shift(); next && errors.length === 0; next = queue.shift()) {
      results[next[0]] = await work(next[1], { index, of });
    }
  };
  await Promise.all(Array.from({ length: of }, (_, index) => drain(index).catch((error) => errors.push(error))));
  if (errors.length > 0) throw errors[0];
  return results;
}
