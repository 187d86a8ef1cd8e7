export const PINNED = { cli: '1.7.0', server: '1.31.0' };

/** Patch releases share a database schema, so only major and minor count. */
export function isOlder(version: string, other: string): boolean {
  const minor = (text: string) => text.split('.').slice(0, 2).join('.');
  return minor(version).localeCompare(minor(other), 'en', { numeric: true }) < 0;
}
