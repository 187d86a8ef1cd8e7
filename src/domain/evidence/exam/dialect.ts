import type { Scanned, Syntax } from './source.js';

export interface Declared {
  name: string;
  /** With its parameters and table of cases, but not its name. */
  body: Scanned;
}

export interface DeclaredTest extends Declared {
  /** The suites, classes or modules around it. */
  suite: string;
  /** How many marks keep it from running or from failing, its surroundings' included. */
  skips: number;
}

export interface Parsed {
  tests: DeclaredTest[];
  /** Every other named function, since an assertion may sit in one. */
  functions: Declared[];
  focuses?: number;
}

/** What decides whether a file's tests are run. */
export interface RunContext {
  /** Every command known to be behind a gate. */
  commands: string;
  /** Whether the file is new, and the code of the changed files beside it. */
  isNew: boolean;
  neighbours: string;
}

/** How one language writes its tests. */
export interface Dialect {
  syntax: Syntax;
  files: RegExp;
  assertion: RegExp;
  parse(source: Scanned, raw: string): Parsed;
  isRun(path: string, context: RunContext): boolean;
}

/** A body that begins by returning is a skip under another name. */
export function returnsAtOnce(code: string): number {
  return Number(/^\{\s*(if\s*\(?true\)?\s*\{?\s*)?return\s*(Ok\(\(\)\))?\s*[;\n]/.test(code));
}
