import { type Dirent, readdirSync, readFileSync, statSync } from 'node:fs';

export interface Collection {
  /** An empty folder for one gate's reports, outside the checkout. */
  dir: string;
  checkout: string;
  /** The checkout has no Maven or Gradle build, so it is not searched for their reports. */
  lacksJava?: boolean;
}

export const JUNIT_FILE = 'junit.xml';

/** Empty for what cannot be read: a gate may leave anything in a report's place, even a pipe. */
export function textOf(path: string): string {
  try {
    return statSync(path).isFile() ? readFileSync(path, 'utf8') : '';
  } catch {
    return '';
  }
}

/** Sorted by name, and empty for a folder that cannot be read. */
export function entriesOf(dir: string): Dirent[] {
  try {
    return readdirSync(dir, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}

/** Each name starts with a number that grows with time, so that tests of the same name keep their order. */
export function reportNames(dir: string): string[] {
  const names = entriesOf(dir).map(({ name }) => name);
  return names.filter((name) => /^\d/.test(name)).sort((a, b) => Number.parseFloat(a) - Number.parseFloat(b));
}
