/**
 * Gives `work` a signal that aborts after `ms`, or with `cancelled`. `AbortSignal.timeout` cannot be combined with
 * another signal: Node 20 collects it as garbage, and it never fires.
 */
export async function withTimeLimit<T>(
  ms: number,
  cancelled: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(new DOMException('it took too long', 'TimeoutError')), ms);
  try {
    return await work(cancelled ? AbortSignal.any([limit.signal, cancelled]) : limit.signal);
  } finally {
    clearTimeout(timer);
  }
}
