import { describe, expect, it } from 'vitest';
import { checkoutEnv, detectProject } from '../../src/project/index.js';
import { folder } from './folder.js';

const detect = (files: Record<string, string>, ...tools: string[]) =>
  detectProject(folder(files), { PATH: folder(Object.fromEntries(tools.map((tool) => [tool, '#!/bin/sh']))) });
const manifest = (content: object) => ({ 'package.json': JSON.stringify(content) });
const NODE = manifest({ scripts: { test: 'jest' }, devDependencies: { jest: '1' } });
const GO = { 'go.mod': 'module example.org/tool/v2', 'main.go': '' };
const UNITTEST = { 'tests/test_a.py': 'class A(unittest.TestCase): ...' };

describe('gates', () => {
  it.each([
    ['no code', { 'README.md': '' }, []],
    [
      'npm',
      manifest({ scripts: { test: 'a', lint: 'b', build: 'c', x: 'd' } }),
      ['npm run build', 'npm run lint', 'npm test'],
    ],
    ["npm's placeholder", manifest({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }), []],
    ['bun', { ...NODE, 'bun.lock': '' }, ['bun run test']],
    ['a declared manager', manifest({ scripts: { test: 'a' }, packageManager: 'pnpm@9.0.0' }), ['pnpm run test']],
    ['a manifest with a BOM', { 'package.json': `\uFEFF${NODE['package.json']}` }, ['npm test']],
    ['Go', GO, ['go build ./...', 'go vet ./...', 'go test ./...']],
    ['Rust', { 'Cargo.toml': '' }, ['cargo build', 'cargo test']],
    [
      'Clippy in CI',
      { 'Cargo.toml': '', '.github/workflows/ci.yml': 'run: cargo clippy' },
      ['cargo build', 'cargo clippy -- -D warnings', 'cargo test'],
    ],
    ['a Cargo workspace', { 'Cargo.toml': '[workspace]' }, ['cargo build --workspace', 'cargo test --workspace']],
    ['Maven', { 'pom.xml': '' }, ['mvn -B compile', 'mvn -B test']],
    [
      'a Maven wrapper',
      { 'pom.xml': 'maven-checkstyle-plugin', mvnw: '#!' },
      ['./mvnw -B compile', './mvnw -B checkstyle:check', './mvnw -B test'],
    ],
    [
      'a wrapper that is not executable',
      { 'build.gradle.kts': '', gradlew: '' },
      ['sh ./gradlew --no-daemon assemble', 'sh ./gradlew --no-daemon test'],
    ],
    [
      'Python that lints some folders',
      { 'pyproject.toml': '[tool.ruff]', 'tests/test_a.py': '', Makefile: 'lint:\n\tuv run ruff check --fix tests/\n' },
      ['ruff check tests/', 'pytest'],
    ],
    ['Python with Ruff', { 'pyproject.toml': '[tool.ruff.lint]', 'tests/test_a.py': '' }, ['ruff check .', 'pytest']],
    ['Python with no tests', { 'pyproject.toml': '', 'a.py': '' }, []],
    ['Python with no manifest', { 'test_a.py': '' }, ['pytest']],
    ['unittest without pytest', UNITTEST, ['python -m unittest discover -s tests']],
    ['unittest under a declared pytest', { ...UNITTEST, 'requirements-dev.txt': 'pytest' }, ['pytest']],
    ['Django', { 'manage.py': '', 'app/tests.py': '' }, ['python manage.py test']],
    ['a stray Python script', { ...NODE, 'tools/gen/test_x.py': '' }, ['npm test']],
  ])('for %s', (_, files, commands) => {
    expect(Object.values(detect(files).gates)).toEqual(commands);
  });

  it('are prefixed where several languages have some, the largest first', () => {
    const project = detect({ ...NODE, ...GO, 'a.ts': '', 'b.ts': '' });
    expect(project.languages).toEqual(['typescript', 'go']);
    expect(Object.keys(project.gates)).toEqual(['typescript-test', 'go-build', 'go-lint', 'go-test']);
    expect(Object.keys(detect({ ...manifest({}), ...GO }).gates)).toEqual(['build', 'lint', 'test']);
  });

  it.each([
    [{ 'package.json': '{' }],
    [{ 'package.json': '{"scripts":[1],"dependencies":7}' }],
    [{ 'package.json/x': '' }],
    [{ 'pyproject.toml': '[[[' }],
    [{ 'pyproject.toml': 'project = 1\ntool = []' }],
  ])('are none for the broken %j', (files) => {
    expect(detect(files)).toMatchObject({ gates: {}, setup: null });
  });
});

describe('setup', () => {
  it.each([
    [{ ...NODE, 'package-lock.json': '' }, /^npm ci /],
    [NODE, /^npm install --no-package-lock/],
    [{ ...NODE, 'pnpm-lock.yaml': '' }, /^pnpm install --frozen-lockfile$/],
    [{ ...NODE, 'yarn.lock': '' }, /^yarn install --frozen-lockfile$/],
    [{ ...NODE, 'yarn.lock': '', '.yarnrc.yml': '' }, /^yarn install --immutable$/],
    [{ 'pyproject.toml': '', 'uv.lock': '' }, /^uv sync --frozen/],
    [
      { 'pyproject.toml': '[tool.poetry.dependencies]\npython = "^3"\nattrs = "^1"', 'poetry.lock': '' },
      /ensure.py'? attrs$/,
    ],
    [{ 'setup.py': 'setup(install_requires=["a[b]>=1", \'c\'], name="x")' }, / 'a\[b\]>=1' c$/],
    [
      {
        'pyproject.toml':
          '[project]\nname = "a_b"\n[project.optional-dependencies]\ndev = ["a-b[x]", "c"]\ngpu = ["d"]',
      },
      /py'? c \|\| true/,
    ],
  ])('for %j', (files, command) => {
    expect(detect(files, 'uv').setup).toMatch(command);
  });

  it('is none for a Node project without dependencies', () => {
    expect(detect({ ...manifest({ scripts: { test: 'a' } }), 'package-lock.json': '' })).toMatchObject({
      setup: null,
      isolate: null,
    });
  });

  it('has a key that follows dependencies and nothing else', () => {
    const key = (files: Record<string, string>) =>
      detect({ ...NODE, 'a.py': '', 'requirements.txt': 'a', ...files }).setupKey;
    expect(key({ 'a.js': '', 'b.js': '', ...manifest({ version: '2', devDependencies: { jest: '1' } }) })).toBe(
      key({}),
    );
    expect(key(manifest({ devDependencies: { jest: '2' } }))).not.toBe(key({}));
    expect(key({ 'requirements.txt': 'b' })).not.toBe(key({}));
  });
});

it("points a checkout's environment away from the user's tree", () => {
  const [dir, user] = [folder(), folder()];
  const shell = {
    PATH: `${user}/bin:/bin`,
    PYTHONPATH: `${user}/src:${user}-other:lib`,
    KEY: 'kept',
  };
  expect(checkoutEnv(dir, user, { ...shell, CARGO_TARGET_DIR: '/shared' })).toEqual({
    PATH: `${dir}/.venv/bin:${dir}/bin:${user}/bin:/bin`,
    PYTHONPATH: `${dir}/src:${user}-other:lib`,
    KEY: 'kept',
    PWD: dir,
  });
});
