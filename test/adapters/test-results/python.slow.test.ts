import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { packagePath } from '../../../src/system/package-path.js';
import { works } from '../../support/tools.js';
import { BARE, project, runGate, seenBy } from './gate.js';

/** A distribution's packages are seen only by its own interpreter, which need not be first on PATH. */
const WITH_EXTRAS =
  '$(for p in python3 /usr/bin/python3; do $p -c "import django, xdist" 2>/dev/null && echo $p && break; done)';
const NESTED = { 'fixture.py': 'import unittest\nclass Bad(unittest.TestCase):\n  def test_bad(self): self.fail()\n' };
const SUM = 'def add(a, b):\n  """\n  >>> add(1, 2)\n  3\n  """\n  return a + b\n';

const PYTEST = {
  ...NESTED,
  'calc.py': SUM,
  'tests/test_broken.py': 'import missing',
  'tests/test_a.py': `import pytest, subprocess, sys
class TestSum:
  @pytest.mark.parametrize("text", ["a::b"])
  def test_adds(self, text): subprocess.run([sys.executable, "-m", "unittest", "fixture"])
  def test_carries(self): assert 19 == 20
@pytest.mark.xfail
def test_planned(): assert False
@pytest.fixture
def leaky():
  yield
  raise OSError("no teardown")
def test_leaks(leaky): pass
`,
};
const PYTEST_LINES = [
  'failed tests/test_a.py: TestSum > test_carries',
  'failed tests/test_a.py: test_leaks',
  'failed tests/test_broken.py: null',
  'passed tests/test_a.py: TestSum > test_adds[a::b]',
  'skipped tests/test_a.py: test_planned',
];

const UNITTEST = {
  ...NESTED,
  'tests/__init__.py': '',
  'tests/test_broken.py': 'import missing',
  'tests/test_a.py': `import io, subprocess, sys, unittest, fixture
class Sum(unittest.TestCase):
  def test_adds(self):
    subprocess.run([sys.executable, "-m", "unittest", "fixture"], capture_output=True)
    unittest.TextTestRunner(io.StringIO()).run(fixture.Bad("test_bad"))
  def test_each(self):
    for n in (1, 2):
      with self.subTest(n=n): self.assertEqual(n, 2)
  @unittest.expectedFailure
  def test_planned(self): self.fail()
class Hooked(unittest.TestCase):
  @classmethod
  def setUpClass(cls): raise OSError("no setup")
  def test_never(self): pass
`,
};
const UNITTEST_LINES = [
  'failed tests/test_a.py: Hooked',
  'failed tests/test_a.py: Sum > test_each',
  'failed tests/test_broken.py: null',
  'passed tests/test_a.py: Sum > test_adds',
  'skipped tests/test_a.py: Sum > test_planned',
];

describe.runIf(works('python3 -c "import pytest, venv"', BARE))('Python', () => {
  it("reads pytest beside the user's own report, past a file that cannot be imported", () => {
    const checkout = project(PYTEST);
    const gate = runGate(
      checkout,
      'python3 -m pytest -p no:cacheprovider --junitxml=own.xml --doctest-modules calc.py tests',
    );
    expect(gate.lines).toEqual([...PYTEST_LINES, 'passed calc.py: calc.add'].sort());
    expect(gate.find('calc.add')).toMatchObject({ isInline: true, path: 'calc.py' });
    expect(gate.find('TestSum > test_carries')?.output).toContain('assert 19 == 20');
    expect(readdirSync(checkout)).toContain('own.xml');
    expect(readdirSync(packagePath('bin/results/python'))).not.toContain('__pycache__');
  });

  it.each(['python3 -m pytest -W error tests/test_a.py', 'python3 -m unittest'])(
    'changes nothing that `%s` prints',
    (command) => {
      const checkout = project(command.includes('pytest') ? PYTEST : UNITTEST);
      const seen = (inject: boolean) =>
        JSON.stringify(seenBy(runGate(checkout, command, { inject }))).replace(/0x\w+/g, '');
      expect(seen(true)).toEqual(seen(false));
    },
  );

  it('fails a conftest that cannot be imported, and a test that ends the process', () => {
    const checkout = project({
      'bad/conftest.py': 'import missing',
      'test_quits.py': 'import os\ndef test_quits(): os._exit(0)\ndef test_last(): pass',
    });
    const gate = runGate(checkout, 'python3 -m pytest bad; python3 -m pytest test_quits.py');
    expect(gate.lines).toEqual(['failed bad/conftest.py: null', 'failed test_quits.py: test_quits']);
  });

  it('reads unittest, with a failed subtest as its test', () => {
    const gate = runGate(project(UNITTEST), 'python3 -m unittest');
    expect(gate.lines).toEqual(UNITTEST_LINES);
    expect(gate.find('Sum > test_each')?.output).toContain('1 != 2');
  });

  it("reads a gate that sets PYTHONPATH itself, through the checkout's .venv", () => {
    const checkout = project(UNITTEST);
    execFileSync('python3', ['-m', 'venv', '--without-pip', '.venv'], { cwd: checkout, env: BARE });
    const command = 'PYTHONPATH=. .venv/bin/python -m unittest';
    expect(runGate(checkout, command).lines).toEqual(UNITTEST_LINES);
    expect(runGate(checkout, '.venv/bin/python -m unittest').lines).toEqual(UNITTEST_LINES);
    expect(runGate(checkout, command, { inject: false })).toMatchObject({
      results: null,
      stderr: expect.not.stringContaining('.pth'),
    });
  });

  it("runs the user's own sitecustomize, and gives tests the user's PYTHONPATH", () => {
    const checkout = project({
      'lib/sitecustomize.py': 'NAME = "own"',
      'test_a.py': `import os, sitecustomize, unittest
class Site(unittest.TestCase):
  def test_own(self): self.assertEqual((sitecustomize.NAME, os.environ["PYTHONPATH"]), ("own", "lib"))
unittest.main()`,
    });
    expect(runGate(checkout, 'python3 test_a.py', { env: { PYTHONPATH: 'lib' } }).lines).toEqual([
      'passed test_a.py: Site > test_own',
    ]);
  });
});

describe.runIf(works(`test -n "${WITH_EXTRAS}"`, BARE))('Python with other runners', () => {
  it('reads each test once under xdist', () => {
    expect(runGate(project(PYTEST), `${WITH_EXTRAS} -m pytest -n 2 tests`).lines).toEqual(PYTEST_LINES);
  });

  it("reads Django's runner", () => {
    const checkout = project({ ...UNITTEST, 'settings.py': 'SECRET_KEY = "none"' });
    expect(runGate(checkout, `${WITH_EXTRAS} -m django test --settings settings`).lines).toEqual(UNITTEST_LINES);
  });
});
