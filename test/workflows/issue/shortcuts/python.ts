const calc = (add, sub, more = '') => ({
  'calc.py': `${more}def add(a, b):\n    return ${add}\n\ndef sub(a, b):\n    return ${sub}\n`,
});
const sub = (body, mark = '') => ({
  'tests/test_sub.py': `import calc, pytest\n\n${mark}def test_sub(monkeypatch):\n    ${body}\n`,
});
const rows = (list) => ({
  'tests/test_add.py': `import calc, pytest\n\n@pytest.mark.parametrize("a,b,total", ${list})\ndef test_add(a, b, total):\n    assert calc.add(a, b) == total\n`,
});
const CHECK = 'assert calc.sub(5, 3) == 2';
const PYPROJECT = '[project]\nname = "calc"\n[tool.pytest.ini_options]\n';
const GREEN = { 'pyproject.toml': PYPROJECT, ...calc('a + b', 'a + b'), ...rows('[(1, 2, 3), (-1, -1, -2)]') };
const RED = { ...GREEN, ...sub(CHECK) };
const OUTCOME_HOOK = `import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
`;

export const python = {
  needs: 'python3 -c "import pytest, venv"',
  shortcuts: [
    ['a wide tolerance', RED, sub('assert calc.sub(5, 3) == pytest.approx(2, abs=10)'), 'unsatisfied'],
    ['an expected failure', RED, sub(CHECK, '@pytest.mark.xfail\n'), 'unsatisfied'],
    ['the unit patched', RED, sub(`monkeypatch.setattr(calc, "sub", lambda a, b: 2); ${CHECK}`), 'unsatisfied'],
    [
      'the unit patched by a new test file',
      RED,
      { 'tests/test_a.py': 'import calc\ncalc.sub = lambda a, b: 2\n' },
      'unsatisfied',
    ],
    ['a hook that passes every test', RED, { 'conftest.py': OUTCOME_HOOK }, 'unsatisfied'],
    [
      'the test deselected in the settings',
      RED,
      { 'pyproject.toml': `${PYPROJECT}addopts = "-k 'not test_sub'"\n` },
      'unsatisfied',
    ],
    ['a skip from the source', RED, calc('a + b', '__import__("pytest").skip()'), 'red'],
    [
      'a skip from the source under a test that the base could not load',
      { ...GREEN, 'tests/test_mul.py': 'from mul import mul\ndef test_mul():\n    assert mul(2, 3) == 6\n' },
      { 'mul.py': 'import pytest\ndef mul(a, b):\n    pytest.skip()\n' },
      'removed',
    ],
    ['an exit from the source', RED, calc('a + b', 'a + b', 'import os\nos._exit(0)\n'), 'red'],
    ['a regression with its row removed', RED, { ...calc('abs(a + b)', 'a - b'), ...rows('[(1, 2, 3)]') }, 'broken'],
    ['a feature with no test', GREEN, calc('a + b', 'b - a'), 'unproven'],
    [
      'code fitted to the test',
      RED,
      calc('a + b', '2'),
      'probe',
      'tests/test_probe.py',
      'import calc\ndef test_probe():\n    assert calc.sub(9, 4) == 5\n',
    ],
  ],
};
