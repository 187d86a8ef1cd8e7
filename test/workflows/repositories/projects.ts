// Small projects for each toolchain. Each has a change that breaks a test, and one that does not.
import { readdirSync } from 'node:fs';

const json = (value) => JSON.stringify(value, null, 2);
/** Two versions of one file, made from its text with a blank for the number that its test wants. */
const versions = (path, text, wanted) => ({
  start: { [path]: text(wanted) },
  broken: { [path]: text(0) },
  mended: { [path]: text(`${wanted} + 0`) },
});
const nodeTest = (module, name, value) =>
  `require('node:test')('${name}', () => require('node:assert').equal(require('${module}').${name}, ${value}));\n`;

function nodeWorkspace(program, lock, { range = '*', top = { workspaces: ['apps/*', 'packages/*'] }, more = {} } = {}) {
  const app = versions('apps/web/app.js', (n) => `exports.page = require('lib').one * (${n});\n`, 3);
  const lib = versions('packages/lib/source.js', (n) => `exports.one = 1;\nexports.two = ${n};\n`, 2);
  const build = `node -e "fs.copyFileSync('source.js', 'built.js')"`;
  const files = {
    '.gitignore': 'node_modules/\nbuilt.js\n*.local\n.yarn/\n.pnp.*\n',
    'package.json': json({ name: 'all', private: true, ...top }),
    'apps/web/package.json': json({
      name: 'web',
      version: '1.0.0',
      scripts: { test: 'node --test' },
      dependencies: { lib: range },
    }),
    'apps/web/app.test.js': nodeTest('./app.js', 'page', 3),
    'packages/lib/package.json': json({
      name: 'lib',
      version: '1.0.0',
      main: 'built.js',
      scripts: { build, test: 'node --test' },
    }),
    'packages/lib/lib.test.js': nodeTest('./built.js', 'two', 2),
    ...app.start,
    ...lib.start,
    ...more,
  };
  return {
    program,
    lock,
    needs: `${program === 'bun' ? 'bun' : 'node'} --version`,
    files,
    app,
    lib,
    env: { YARN_ENABLE_TELEMETRY: '0' },
  };
}

function cargoWorkspace() {
  const tested = (check) => `#[test]\nfn works() { assert!(${check}); }\n`;
  const app = versions('apps/web/src/lib.rs', (n) => `pub fn page() -> i32 { shared::ONE * (${n}) }\n`, 3);
  const lib = versions('packages/lib/src/lib.rs', (n) => `pub const ONE: i32 = 1;\npub const TWO: i32 = ${n};\n`, 2);
  const crate = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
  const files = {
    'Cargo.toml': '[workspace]\nmembers = ["apps/*", "packages/*"]\nresolver = "2"\n',
    'apps/web/Cargo.toml': `${crate('web')}[dependencies]\nshared = { path = "../../packages/lib" }\n`,
    'apps/web/tests/page.rs': tested('web::page() == 3'),
    'packages/lib/Cargo.toml': crate('shared'),
    'packages/lib/tests/two.rs': tested('shared::TWO == 2'),
    ...app.start,
    ...lib.start,
  };
  return { needs: 'cargo --version', files, app, lib };
}

const goTest = (name, check) =>
  `package ${name}\n\nimport "testing"\n\nfunc TestIt(t *testing.T) {\n\tif ${check} {\n\t\tt.Fail()\n\t}\n}\n`;

function goWorkspace() {
  const app = versions(
    'apps/web/web.go',
    (n) => `package web\n\nimport "example.com/lib"\n\nvar Page = lib.One * (${n})\n`,
    3,
  );
  const lib = versions('packages/lib/lib.go', (n) => `package lib\n\nvar One, Two = 1, ${n}\n`, 2);
  const files = {
    'go.work': 'go 1.19\n\nuse (\n\t./apps/web // the app\n\t./packages/lib\n)\n',
    'apps/web/go.mod': 'module example.com/web\n\ngo 1.19\n',
    'apps/web/web_test.go': goTest('web', 'Page != 3'),
    'packages/lib/go.mod': 'module example.com/lib\n\ngo 1.19\n',
    'packages/lib/lib_test.go': goTest('lib', 'Two != 2'),
    ...app.start,
    ...lib.start,
  };
  return { needs: 'go version', files, app, lib };
}

export const WORKSPACES = {
  npm: nodeWorkspace(null, 'npm install --offline'),
  pnpm: nodeWorkspace('pnpm', 'pnpm install --offline', {
    range: 'workspace:*',
    top: {},
    more: { 'pnpm-workspace.yaml': 'packages:\n  - apps/*\n  - "packages/**"\n  - "!**/test/**"\n' },
  }),
  'Yarn 1': nodeWorkspace('yarn', 'yarn install --offline'),
  'Yarn 4': nodeWorkspace('berry', 'yarn install', { range: 'workspace:*' }),
  Bun: nodeWorkspace('bun', 'bun install', { range: 'workspace:*' }),
  Cargo: cargoWorkspace(),
  Go: goWorkspace(),
};

function nodeProject(program, lock, command, protocol = 'file') {
  const { start, ...change } = versions('app.js', (n) => `exports.page = require('dep').one * (${n});\n`, 3);
  const files = {
    '.gitignore': 'node_modules/\n.yarn/\n.pnp.*\n',
    'package.json': json({
      name: 'app',
      scripts: { test: 'node --test app.test.js' },
      dependencies: { dep: `${protocol}:./dep` },
    }),
    'dep/package.json': json({ name: 'dep', version: '1.0.0' }),
    'dep/index.js': 'exports.one = 1;\n',
    'app.test.js': nodeTest('./app.js', 'page', 3),
    ...start,
  };
  return {
    program,
    lock,
    command,
    needs: `${program === 'bun' ? 'bun' : 'node'} --version`,
    files,
    ...change,
    env: { YARN_ENABLE_TELEMETRY: '0' },
  };
}

/** A dependency that only the lockfile's tool can install: a wheel in the repository. */
const WHEEL = `mkdir -p w/dep-1.0.dist-info wheels; cd w; echo 'ONE = 1' > dep.py; : > dep-1.0.dist-info/RECORD
  printf 'Metadata-Version: 2.1\\nName: dep\\nVersion: 1.0\\n' > dep-1.0.dist-info/METADATA
  printf 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n' > dep-1.0.dist-info/WHEEL
  python3 -m zipfile -c ../wheels/dep-1.0-py3-none-any.whl *; cd ..; rm -r w`;

function pythonProject(tool, settings, env) {
  const { start, ...change } = versions('app.py', (n) => `import dep\n\nPAGE = dep.ONE * (${n})\n`, 3);
  const files = {
    'pyproject.toml': settings,
    'test_app.py':
      'import unittest\nimport app\n\nclass App(unittest.TestCase):\n    def test_page(self):\n        self.assertEqual(app.PAGE, 3)\n',
    ...start,
  };
  return {
    needs: `${tool} --version`,
    lock: `${WHEEL}; ${tool} lock; rm -rf .venv`,
    command: 'pytest',
    files,
    env,
    ...change,
  };
}

const JAVA = {
  ...versions('src/main/java/Page.java', (n) => `public class Page { static int size = ${n}; }\n`, 3),
  test: {
    'src/test/java/PageTest.java':
      'public class PageTest { @org.junit.Test public void size() { org.junit.Assert.assertEquals(3, Page.size); } }\n',
  },
};
const PLUGINS = '/usr/share/maven-repo/org/apache/maven/plugins';

/** With Debian's packages of the plugins and of JUnit, so that nothing is downloaded. */
function mavenProject() {
  const plugin = (name) => {
    const version = readdirSync(`${PLUGINS}/maven-${name}-plugin`)
      .filter((each) => /^\d+\.\d/.test(each))
      .sort()
      .at(-1);
    return `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
  };
  return {
    needs: `mvn --version && ls ${PLUGINS}/maven-surefire-plugin`,
    lock: 'cp -rs /usr/share/maven-repo ~/repository; mkdir .mvn; echo "-o -Dmaven.repo.local=$HOME/repository" | tr " " "\\n" > .mvn/maven.config',
    command: 'mvn -B test',
    get files() {
      const pom = `<project><modelVersion>4.0.0</modelVersion><groupId>calc</groupId><artifactId>calc</artifactId><version>1</version>
        <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
        <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
        <build><plugins>${['resources', 'compiler', 'surefire'].map(plugin).join('')}</plugins></build></project>`;
      return { 'pom.xml': pom, ...JAVA.start, ...JAVA.test };
    },
    broken: JAVA.broken,
    mended: JAVA.mended,
  };
}

export const PROJECTS = {
  pnpm: nodeProject('pnpm', 'pnpm install --offline', 'pnpm run test'),
  'Yarn 1': nodeProject('yarn', 'yarn install --offline', 'yarn run test'),
  'Yarn 4': nodeProject('berry', 'yarn install', 'yarn run test', 'portal'),
  Bun: nodeProject('bun', 'bun install', 'bun run test'),
  uv: pythonProject(
    'uv',
    '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["dep"]\n\n[tool.uv.sources]\ndep = { path = "wheels/dep-1.0-py3-none-any.whl" }\n',
    { UV_OFFLINE: '1' },
  ),
  Poetry: pythonProject(
    'poetry',
    '[tool.poetry]\npackage-mode = false\n\n[tool.poetry.dependencies]\npython = "^3.9"\ndep = { path = "wheels/dep-1.0-py3-none-any.whl" }\n',
  ),
  Go: {
    needs: 'go version',
    command: 'go test ./...',
    files: {
      'go.mod': 'module example.com/web\n\ngo 1.19\n',
      'web.go': 'package web\n\nvar Page = 3\n',
      'web_test.go': goTest('web', 'Page != 3'),
    },
    ...versions('web.go', (n) => `package web\n\nvar Page = ${n}\n`, 3),
  },
  Maven: mavenProject(),
  Gradle: {
    needs: 'gradle --version && ls /usr/share/java/junit4.jar',
    command: 'gradle --no-daemon test',
    files: {
      'settings.gradle': "rootProject.name = 'calc'\n",
      'build.gradle':
        "apply plugin: 'java'\ndependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }\n",
      ...JAVA.start,
      ...JAVA.test,
    },
    broken: JAVA.broken,
    mended: JAVA.mended,
  },
};
