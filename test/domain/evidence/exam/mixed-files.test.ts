import { expect, test } from 'vitest';
import { mixedFormatOf } from '../../../../src/domain/evidence/exam/mixed-files.js';
import { reachOf } from '../../../../src/domain/evidence/exam/reach.js';

const scripts = { test: 'run-s unit lint:*', unit: 'node --test', 'lint:js': 'eslint .', start: 'node app.js' };
const manifest = (more = {}, rest = {}) => JSON.stringify({ scripts: { ...scripts, ...more }, ...rest });
const MAKEFILE =
  'RUN = sh\nPREFIX = /usr\n.PHONY: test\ntest: unit\nunit:\n\t@$(RUN) t.sh\ninstall:\n\tcp a $(PREFIX)\n';
const PYPROJECT = '[project]\nname = "a"\n[tool.pytest.ini_options]\naddopts = "-q"\n';
const POM = '<project><properties><x.version>1</x.version></properties><dependencies/></project>';
const BASE = {
  'package.json': manifest(),
  Makefile: MAKEFILE,
  'pyproject.toml': PYPROJECT,
  'Cargo.toml': '[package]\nname = "a"\n',
  'setup.cfg': '[metadata]\nname = a\n[flake8]\nignore = E1\n',
  'pom.xml': POM,
  'build.gradle': 'dependencies {\n}\n',
};
const formatOf = (path) =>
  mixedFormatOf(
    path,
    reachOf(['npm test', 'make test'], (name) => BASE[name] ?? null),
  );

test.each([
  ['package.json', manifest({ unit: 'true' }), true],
  ['package.json', manifest({ 'lint:js': 'eslint src' }), true],
  ['package.json', manifest({ pretest: 'rm -r test' }), true],
  ['package.json', manifest({ postinstall: 'node patch.js' }), true],
  ['package.json', manifest({}, { jest: { testMatch: [] } }), true],
  ['package.json', manifest({ start: 'node b.js', docs: 'x' }, { dependencies: { a: '1' } }), false],
  ['Makefile', MAKEFILE.replace('@$', '-$'), true],
  ['Makefile', MAKEFILE.replace('= sh', '= true'), true],
  ['Makefile', `${MAKEFILE}.IGNORE:\n`, true],
  [
    'Makefile',
    `${MAKEFILE.replace('/usr', '/opt').replace('.PHONY: test', '.PHONY: test docs')}# why\ndocs:\n\tx\n`,
    false,
  ],
  ['pyproject.toml', PYPROJECT.replace('-q', '-k "not slow"'.replaceAll('"', "'")), true],
  ['pyproject.toml', PYPROJECT.replace('"a"', '"a"\ndependencies = ["b"]'), false],
  ['Cargo.toml', '[package]\nname = "a"\nautotests = false\n', true],
  ['Cargo.toml', '[package]\nname = "a"\n[dependencies]\nb = "1"\n', false],
  ['setup.cfg', BASE['setup.cfg'].replace('E1', 'E'), true],
  ['setup.cfg', BASE['setup.cfg'].replace('= a', '= b'), false],
  ['pom.xml', POM.replace('<x.', '<skipTests>true</skipTests><x.'), true],
  ['pom.xml', POM.replace('>1<', '>2<'), false],
  ['build.gradle', `${BASE['build.gradle']}test.enabled = false\n`, true],
  ['build.gradle', "dependencies {\n  testImplementation 'a:b:1'\n}\n", false],
])('%s as %j: its judging part has changed: %s', (path, text, hasChanged) => {
  const partsOf = (version) => formatOf(path).judging(version, BASE[path]).join('\n');
  expect(partsOf(text) !== partsOf(BASE[path])).toBe(hasChanged);
});

test("the old exam keeps the change's dependencies, and its numbers as they were written", () => {
  const changed = manifest({ unit: 'true' }, { dependencies: { a: '1' }, jest: {} });
  expect(JSON.parse(formatOf('package.json').graft(changed, manifest()))).toEqual({
    scripts,
    dependencies: { a: '1' },
  });
  const toml = formatOf('pyproject.toml').graft('[project]\nx = 1.0\ny = 2\n[tool.ruff]\nselect = []\n', PYPROJECT);
  expect(toml).toMatch(/x = 1\.0\ny = 2\n[\s\S]*addopts = "-q"/);
  expect(toml).not.toContain('ruff');
});
