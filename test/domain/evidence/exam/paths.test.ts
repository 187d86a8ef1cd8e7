import { expect, test } from 'vitest';
import { scriptsOf } from '../../../../src/domain/evidence/exam/package-scripts.js';
import { isSource, isTestPath } from '../../../../src/domain/evidence/exam/paths.js';

test("a folder named spec is the product's within src or lib", () => {
  const tests = ['spec/helper.rb', 'packages/a/spec/helper.js', 'src/spec/sub.spec.js', 'src/test/java/Util.java'];
  expect([...tests, 'src/spec/sub.js', 'lib/api/specs/v1.py'].filter(isTestPath)).toEqual(tests);
});

test('a program with no extension is source', () => {
  expect(['bin/calc', 'bin/README.md', 'LICENSE'].filter(isSource)).toEqual(['bin/calc']);
});

test('a script that only says that there are no tests is none', () => {
  const scripts = { a: 'echo "No tests yet" && exit 0', b: 'echo TODO', c: 'echo no cache && jest' };
  expect([...scriptsOf(JSON.stringify({ scripts })).keys()]).toEqual(['c']);
});
