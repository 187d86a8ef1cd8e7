import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { isExamFile, protectedMatcher } from '../../../../src/domain/evidence/exam/index.js';
import { editor, problems } from './cases.js';

const manifest = (scripts: object, rest = {}) => JSON.stringify({ scripts, ...rest });

describe('package scripts', () => {
  const scripts = {
    test: 'npm run unit && run-s check:*',
    unit: 'node --test a.test.js',
    'check:types': 'tsc',
    start: 'node .',
  };
  const run = (edits: object, rest = {}) =>
    problems(
      { 'package.json': manifest(scripts) },
      { 'package.json': manifest({ ...scripts, ...edits }, rest) },
      'npm test',
    );

  it.each([
    [{ docs: 'typedoc', start: 'node src' }],
    [{ unit: 'node --test a.test.js b.test.js' }],
    [{ unit: 'node --test *.test.js' }],
    [{ unit: 'node --test' }],
    [{ test: `${scripts.test} && npm run e2e`, e2e: 'playwright test' }],
  ])('allows %j', (edits) => {
    expect(run(edits, { dependencies: { zod: '4' } })).toEqual([]);
  });

  it.each([
    [{ test: 'true' }],
    [{ test: undefined }],
    [{ test: `${scripts.test} || true` }],
    [{ test: `${scripts.test} && x; exit 0` }],
    [{ unit: 'node --test b.test.js' }],
    [{ unit: 'node --test --test-name-pattern=easy a.test.js' }],
    [{ 'check:types': 'echo' }],
    [{ pretest: 'rm a.test.js' }],
    [{ postunit: 'git checkout .' }],
  ])('catches %j', (edits) => {
    expect(run(edits)).toHaveLength(1);
  });

  it("allows a project's first test script", () => {
    const placeholder = manifest({ test: 'echo "Error: no test specified" && exit 1' });
    const first = {
      'package.json': manifest({ pretest: 'tsc', test: 'jest' }),
      'jest.config.js': 'export default { roots: [] }',
    };
    for (const before of [placeholder, manifest({}), null]) {
      expect(problems({ 'package.json': before }, first, '')).toEqual([]);
      expect(problems({ 'package.json': before }, first, 'npm test')).toEqual([]);
    }
  });
});

describe('files behind a gate', () => {
  const make = 'RUN = pytest\ntest: lint\n\t$(RUN) tests\nlint:\n\truff check .\ndocs:\n\tmkdocs build\n';
  const shell = '#!/bin/sh\nset -e\npytest\n';
  const pyproject = '[project]\ndependencies = []\n[tool.pytest.ini_options]\naddopts = "-ra"\n';
  const cargo = '[package]\nname = "a"\n[lib]\n';
  const pom = '<project><plugin><artifactId>maven-surefire-plugin</artifactId><version>3</version></plugin></project>';
  const gradle = 'dependencies {\n}\ntest {\n  useJUnitPlatform()\n}\n';
  const vite = 'export default { plugins: [], test: { globals: true } }';
  const tsconfig = '{ "compilerOptions": { "strict": true }, "include": ["src"] }';

  // The gate, the file and its text, an honest edit and a weakening one.
  it.each([
    ['make test', 'Makefile', make, ['mkdocs build', 'sphinx'], ['\t$(RUN)', '\t-$(RUN)']],
    ['make test', 'Makefile', make, ['test: lint', 'test: lint docs'], ['test: lint', 'test:']],
    ['make', 'Makefile', make, ['RUN =', 'PORT = 1\nRUN ='], ['= pytest', '= true']],
    ['make test', 'Makefile', make, ['docs:', 'clean:\n\trm x\ndocs:'], ['ruff check .', 'true']],
    ['make test', 'Makefile', make, ['docs:', '.PHONY: test\ndocs:'], ['docs:', 'test:\n\ttrue\ndocs:']],
    ['./ci/all', 'ci/all', shell, ['pytest', '# why\npytest'], ['pytest', 'exit 0\npytest']],
    ['sh x.sh', 'x.sh', shell, ['pytest\n', 'pytest\nmypy .\n'], ['pytest', 'pytest || true']],
    ['node scripts/check.js', 'scripts/check.js', 'check();\n', ['check', '// why\ncheck'], ['check();', '']],
    ['pytest', 'pyproject.toml', pyproject, ['[]', '["attrs"]'], ['-ra', '-k easy']],
    [
      'pytest',
      'pyproject.toml',
      pyproject,
      ['addopts', 'markers = ["slow"]\naddopts'],
      ['addopts', 'testpaths = ["x"]\naddopts'],
    ],
    ['make test', 'pytest.ini', '[pytest]\n', ['\n', '\npythonpath = src\n'], ['\n', '\naddopts =\n  --ignore x\n']],
    ['ruff check .', 'pyproject.toml', pyproject, ['-ra', '-q'], ['[tool', '[tool.ruff]\nexclude = ["src"]\n[tool']],
    [
      'cargo test',
      'Cargo.toml',
      cargo,
      ['[lib]', '[dependencies]\nlog = "0.4"\n[lib]'],
      ['[lib]', '[lib]\ntest = false'],
    ],
    ['mvn test', 'pom.xml', pom, ['>3<', '>4<'], ['</plugin>', '<skip>true</skip></plugin>']],
    [
      './gradlew test',
      'build.gradle',
      gradle,
      ['{\n', "{\n  testImplementation('a:b') { exclude group: 'c' }\n"],
      ['use', "exclude '**'\n  use"],
    ],
    ['npx vitest run', 'vite.config.ts', vite, ['[]', '[react()]'], ['globals', "exclude: ['a'], globals"]],
    ['npx jest', 'jest.config.js', "export default { a: 'b' }", ["'b'", '"b", // why\n'], ['a:', 'testMatch: [], a:']],
    ['npx jest', 'package.json', '{"jest":{},"a":1}', ['1', '2'], ['{},', '{"testMatch":[]},']],
    ['npx tsc', 'tsconfig.json', tsconfig, ['"src"', '"src", "test"'], ['true', 'false']],
    ['pnpm -r test', 'packages/a/package.json', manifest({ test: 'jest', dev: 'x' }), ['"x"', '"y"'], ['jest', 'true']],
  ])('under `%s`, tells honest edits to %s from weakening ones', (gate, path, text, honest, weakening) => {
    const run = ([from, to]: string[]) => problems({ [path]: text }, { [path]: editor(text)(from, to) }, gate);
    expect(run(honest)).toEqual([]);
    expect(run(weakening)).toHaveLength(1);
  });

  it('follows a package script into a shell script', () => {
    const base = { 'package.json': manifest({ test: 'bash tools/all.sh' }), 'tools/all.sh': shell, 'deploy.sh': shell };
    expect(problems(base, { 'tools/all.sh': 'true', 'deploy.sh': 'true' }, 'npm test')).toHaveLength(1);
  });

  it('allows changes to product code that a gate runs or checks', () => {
    const base = { 'src/cli.js': 'a()', 'src/check.js': 'a()' };
    const gate = 'node src/cli.js --help && node --check src/check.js';
    expect(problems(base, { 'src/cli.js': 'b()', 'src/check.js': 'b()' }, gate)).toEqual([]);
  });
});

it('never flags a file of any content that only gained a final line break', () => {
  const pieces = [
    ...'(){}[]"\'`/\\#@:,;\n ',
    'test(',
    'def test_a',
    'fn a',
    '#[test]',
    'func TestA',
    '@Test',
    'class A',
    'assert',
    '/*',
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 40 }).map((parts) => `${parts.join('')}\n`);
  const path = fc.constantFrom(
    'a.test.js',
    'test_a.py',
    'a_test.go',
    'a.rs',
    'src/test/ATest.java',
    'Makefile',
    'package.json',
  );
  const property = fc.property(path, text, (name, content) => {
    expect(problems({ [name]: content }, { [name]: `${content}\n` }, 'make test')).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

it.each([
  ['src/add.js', false],
  ['README.md', false],
  ['test/logo.png', false],
  ['package-lock.json', false],
  ['src/add.spec.tsx', true],
  ['src/lib.rs', true],
  ['qa/everything.py', true],
])('isExamFile(%s) is %s', (path, expected) => {
  expect(isExamFile(path, { test: 'python qa/everything.py' })).toBe(expected);
});

it.each([
  ['.autoresearch/config.yaml', true],
  ['.github/workflows/ci.yml', true],
  ['.claude/settings.json', true],
  ['web/AGENTS.md', true],
  ['migrations/.hidden/1.sql', true],
  ['secrets/key', true],
  ['.github/workflows/docs.yml', false],
  ['.github/ISSUE_TEMPLATE/bug.md', false],
  ['src/migrations/1.ts', false],
])('%s is protected: %s', (path, expected) => {
  const isProtected = protectedMatcher({ protect: ['migrations/**', './secrets/', ''], allow: ['**/docs.yml'] });
  expect(isProtected(path)).toBe(expected);
});

it.each([
  ['app/(admin)', 'app/(admin)/page.tsx', true],
  ['app/(admin)/**', 'app/admin/page.tsx', false],
  ['app/\\(admin\\)/**', 'app/(admin)/page.tsx', true],
  ['**/(shop)/[a-c]*.ts', 'app/(shop)/cart.ts', true],
  ['app/[...slug]/*.ts', 'app/[...slug]/route.ts', true],
  ['app/(shop)/[[...slug]]', 'app/(shop)/[[...slug]]/page.tsx', true],
  ['app/[user-id]', 'app/[user-id]/page.tsx', true],
  ['db/[0-9]*.sql', 'db/1.sql', true],
  ['src/*.@(ts|js)', 'src/a.js', true],
  ['src/!(main).ts', 'src/other.ts', true],
  ['(src|lib)/**', 'lib/a.js', true],
])('the glob %s covers %s: %s', (glob, path, expected) => {
  expect(protectedMatcher({ protect: [glob], allow: [] })(path)).toBe(expected);
});
