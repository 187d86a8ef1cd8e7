/** What a runner said of one test. */
export interface TestResult {
  /** The test's file, or else its package, binary or class. Empty where the runner names none of them. */
  group: string;
  /** Its full name in the group. Null for the group as a whole, as when a file cannot be loaded or compiled. */
  title: string | null;
  status: 'passed' | 'failed' | 'skipped';
  /** The file that declares it, from the checkout's root, where the runner tells. */
  path?: string;
  /** It stands among product code, as a doctest does, so its file is no test file. */
  isInline?: true;
  /** With no `path`: a word that its file holds, such as the name of its function or class. */
  mark?: string;
  /** Why it failed. */
  output?: string;
}

/** Stands between the names of a suite and of a test in it. */
export const NESTING = ' > ';
