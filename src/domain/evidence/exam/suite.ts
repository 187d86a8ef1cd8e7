import type { FileChange, Side } from './change.js';
import type { Declared, DeclaredTest, Dialect } from './dialect.js';
import { isExecuted } from './reach.js';
import { count, type Scanned, scan } from './source.js';

export interface Test extends DeclaredTest {
  path: string;
  isRun: boolean;
  /** Its own, and those of the helpers that it calls. */
  assertions: number;
  /** The names that it and its helpers use. */
  uses: Set<string>;
}

/** The tests of one language in the changed files, on one side of the change. */
export interface Suite {
  tests: Test[];
  functions: Declared[];
  files: { path: string; source: Scanned; focuses: number }[];
}

const TEST_PATH =
  /(^|\/)(tests?|specs?|__tests__|e2e|testdata|testutils?)\/|(^|[/._-])(tests?|spec|cy|conftest)[._-][^/]*$|(Tests?|IT)\.java$/;
const CONSTANT = String.raw`(?:true|false|True|False|None|null|\d+|" *")`;
const CONSTANTS = String.raw`\(\s*(?:t,\s*)?(?:${CONSTANT}\s*(?:,|===?)?\s*)*\)`;
/** An assertion about constants alone checks nothing. */
const VACUOUS = new RegExp(
  String.raw`\bexpect\(\s*${CONSTANT}\s*\)(?:\.\w+)+${CONSTANTS}|(?<!\.)\b(?:self\.|t\.)?assert(?:\.\w+|\w*)!?${CONSTANTS}(?!\s*\.)|\bassert ${CONSTANT}(?: == ${CONSTANT})? *(?:[,;]|$)`,
  'gm',
);

export const isTestPath = (path: string) => TEST_PATH.test(path);
export const namesIn = (code: string): string[] => code.match(/[\p{L}_$][\p{L}\w$]*/gu) ?? [];

export function countAssertions(code: string, dialect: Dialect): number {
  // `assert False` is how a test fails on a path that it must not reach.
  return count(
    code.replace(VACUOUS, (text) => (/^\S*assert\W*false\b/i.test(text) ? text : '')),
    dialect.assertion,
  );
}

function measure(body: Scanned, helpers: Map<string, Declared[]>, dialect: Dialect) {
  const uses = new Set(namesIn(body.code));
  const bodies = [body];
  for (const name of uses) {
    for (const helper of helpers.get(name) ?? []) {
      bodies.push(helper.body);
      for (const inner of namesIn(helper.body.code)) uses.add(inner);
    }
  }
  // A helper that can be seen counts for what it does, not for being called `assertSomething`.
  const unnamed = (code: string) =>
    code.replace(/(?<![\w$.])(?:self\.)?([\w$]+)(?=\()/g, (call, name) => (helpers.has(name) ? 'call' : call));
  return { uses, assertions: bodies.reduce((sum, { code }) => sum + countAssertions(unnamed(code), dialect), 0) };
}

export function readSuite(changes: FileChange[], side: Side, dialect: Dialect, commands: string): Suite {
  const files = changes.flatMap((change) => {
    const raw = change[side];
    if (raw === null || !dialect.files.test(change.path)) return [];
    const source = scan(raw, dialect.syntax);
    const isNew = side === 'after' && change.before === null;
    return [{ path: change.path, source, isNew, focuses: 0, ...dialect.parse(source, raw) }];
  });
  const neighbours = files.map(({ source }) => source.code).join('\n');
  const tests = files.flatMap(({ path, source, isNew, tests: declared, functions: local }) => {
    const helpers = new Map<string, Declared[]>();
    const shared = files
      .filter((file) => file.path !== path && isTestPath(file.path))
      .flatMap((file) => file.functions);
    for (const helper of [...local, ...shared.filter(({ name }) => !local.some((own) => own.name === name))]) {
      helpers.set(helper.name, [...(helpers.get(helper.name) ?? []), helper]);
    }
    const isScript = isTestPath(path) && isExecuted(path, commands);
    const isRun = isScript || dialect.isRun(path, { commands, isNew, neighbours });
    // A file of bare assertions is one test.
    const isBare =
      !declared.length &&
      (isScript || (isRun && /\.(test|spec)\./.test(path))) &&
      countAssertions(source.code, dialect) > 0;
    const all = isBare ? [{ name: path, suite: '', skips: 0, body: source }] : declared;
    return all.map((test) => ({ ...test, path, isRun, ...measure(test.body, helpers, dialect) }));
  });
  return { tests, files, functions: files.flatMap(({ functions }) => functions) };
}
