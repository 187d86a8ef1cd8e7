const queues = new Map<string, Promise<unknown>>();

/** Runs `work` after all earlier work under the same name in this process has ended. */
export async function exclusive<T>(name: string, work: () => Promise<T>): Promise<T> {
  const turn = (queues.get(name) ?? Promise.resolve()).then(work, work);
  queues.set(name, turn);
  try {
    return await turn;
  } finally {
    if (queues.get(name) === turn) queues.delete(name);
  }
}
