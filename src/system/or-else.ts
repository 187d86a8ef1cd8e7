/** What `attempt` gives, or `fallback` if it throws. */
export function orElse<T>(fallback: T, attempt: () => T): T {
  try {
    return attempt();
  } catch {
    return fallback;
  }
}
