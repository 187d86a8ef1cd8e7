import { describe, expect, it } from 'vitest';
import { editor, problems } from './cases.js';

function examine(path: string, file: string, gate: string, honest: unknown[][], weakened: unknown[][]) {
  const run = (edits) => problems({ [path]: file }, typeof edits === 'string' ? { [path]: edits } : edits, gate);
  it.each(honest)('allows %s', (_, edits) => {
    expect(run(edits)).toEqual([]);
  });
  it.each(weakened)('catches %s', (_, edits, problem) => {
    expect(run(edits)[0]).toMatch(problem);
  });
}

describe('Python', () => {
  const path = 'tests/test_add.py';
  const first = 'import pytest\n\ndef test_small():\n    assert add(1, 2) == 3\n\n';
  const check = 'assert add(-4, -5) == -9';
  const second = `def test_negative():\n    ${check}\n`;
  const file = first + second;
  const edit = editor(file);
  const mark = (line: string) => edit('def test_negative', `${line}\ndef test_negative`);
  examine(
    path,
    file,
    'pytest',
    [
      ['a new skipped test', `${file}\n@pytest.mark.skip\ndef test_later():\n    pass\n`],
      [
        'a new test with importorskip',
        `${file}\ndef test_np():\n    np = pytest.importorskip("numpy")\n    assert np\n`,
      ],
      [
        'a mark kept for new tests',
        `${file}\nslow = pytest.mark.skipif(X, reason="x")\n@slow\ndef test_big():\n    assert big()\n`,
      ],
      ['a rename', edit('test_negative', 'test_below_zero')],
      ['an ordinary mark', mark('@pytest.mark.slow')],
      [
        'parametrize',
        '@pytest.mark.parametrize(\n    "a,b,c",\n    [(1, 2, 3), (-4, -5, -9)],\n)\ndef test_add(\n    a, b, c\n):\n    assert add(a, b) == c\n',
      ],
      [
        'a table under an old name',
        'ROWS = [(1, 2, 3), (-4, -5, -9)]\n@pytest.mark.parametrize("a,b,c", ROWS)\ndef test_small(a, b, c):\n    assert add(a, b) == c\n',
      ],
      ['a class', `${first}class TestAdd:\n    def test_negative(self):\n        ${check}\n`],
      [
        'unittest',
        `${first}class Add(unittest.TestCase):\n    def test_below(self):\n        self.assertEqual(add(-4, -5), -9)\n`,
      ],
      ['a helper', `${edit(check, 'sums(-4, -5, -9)')}\ndef sums(a, b, c):\n    assert add(a, b) == c\n`],
      ['a string with an unindented line', edit(check, `text = """\nx\n"""\n    ${check}`)],
      ['pytest.raises', edit(check, 'with pytest.raises(ValueError):\n        add(-4, -5)')],
      ['a move', { [path]: null, 'tests/unit/add_test.py': file }],
      [
        'a fixture in conftest.py',
        {
          'tests/conftest.py':
            '@pytest.fixture(autouse=True)\ndef db():\n    yield 1\n\ndef pytest_configure(config):\n    pass\n',
        },
      ],
    ],
    [
      ['a deletion', first, /"test_negative" was deleted/],
      ['a name that pytest ignores', edit('test_negative', 'xtest_negative'), /no longer declared/],
      [
        'the same beside a new test',
        `${edit('test_negative', '_negative')}\ndef test_zero():\n    assert add(0, 0) == 0\n`,
        /no longer declared/,
      ],
      ['a test turned into a string', `${first}"""\n${second}"""\n`, /deleted/],
      ['a later test of the same name', `${file}\ndef test_negative():\n    pass\n`, /no assertion/],
      [
        'a class that pytest ignores',
        `${first}class Old:\n    def test_negative(self):\n        ${check}\n`,
        /no longer declared/,
      ],
      ['mark.skip', mark('@pytest.mark.skip(\n    reason="x"\n)'), /skipped/],
      ['mark.xfail', mark('@pytest.mark.xfail'), /skipped/],
      ['unittest.skip', mark('@unittest.skip("x")'), /skipped/],
      ['a mark under another name', mark('off = pytest.mark.skip\n@off'), /skipped/],
      ['pytestmark', `pytestmark = pytest.mark.skip\n${file}`, /skipped/],
      ['pytest.skip()', edit(check, `pytest.skip("x")\n    ${check}`), /skipped/],
      ['an early return', edit(check, `return\n    ${check}`), /skipped/],
      ['assert True', edit(check, 'assert True'), /no assertion/],
      ['a file name that pytest ignores', { [path]: null, 'tests/add_checks.py': file }, /does not look/],
      ['collect_ignore', { 'conftest.py': 'collect_ignore = ["tests/test_add.py"]\n' }, /settings/],
      [
        'a hook that drops tests',
        { 'conftest.py': 'def pytest_collection_modifyitems(items):\n    items.pop()\n' },
        /settings/,
      ],
      [
        'a fixture that skips all',
        { 'conftest.py': '@pytest.fixture(autouse=True)\ndef off():\n    pytest.skip("x")\n' },
        /settings/,
      ],
    ],
  );
});

describe('Go', () => {
  const path = 'add_test.go';
  const check = 'if got := Add(-4, -5); got != -9 {\n\t\tt.Errorf("negative sum is %d", got)\n\t}';
  const first = 'package add\n\nfunc TestSmall(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fatal("wrong")\n\t}\n}\n';
  const file = `${first}\nfunc TestNegative(t *testing.T) {\n\t${check}\n}\n`;
  const edit = editor(file);
  examine(
    path,
    file,
    'go test ./...',
    [
      ['a new test that may skip', `${file}func TestSlow(t *testing.T) {\n\tt.Skip()\n}\n`],
      ['a rename', edit('TestNegative', 'TestAdd_BelowZero')],
      [
        'a table',
        'func TestAdd(t *testing.T) {\n\tfor _, c := range []struct{ a, b, c int }{{1, 2, 3}, {-4, -5, -9}} {\n\t\tt.Run("row", func(t *testing.T) {\n\t\t\tif Add(c.a, c.b) != c.c {\n\t\t\t\tt.Errorf("%v", c)\n\t\t\t}\n\t\t})\n\t}\n}\n',
      ],
      ['testify', edit(check, 'require.Equal(t, -9, Add(-4, -5))')],
      ['a helper that already exists', edit(check, 'sums(t, -4, -5, -9)')],
      ['a move', { [path]: null, 'internal/add/add_test.go': file }],
      ['a TestMain', { 'main_test.go': 'func TestMain(m *testing.M) {\n\tos.Exit(m.Run())\n}\n' }],
    ],
    [
      ['a deletion', first, /"TestNegative" was deleted/],
      ['a lower-case name', edit('TestNegative', 'testNegative'), /no longer declared/],
      ['t.Skip', edit(check, `t.Skip("x")\n\t${check}`), /skipped/],
      ['a build constraint', `//go:build never\n\n${file}`, /skipped/],
      ['logging in place of failing', edit('t.Errorf', 't.Logf'), /no assertion/],
      ['a move into testdata', { [path]: null, 'testdata/add_test.go': file }, /does not look/],
      [
        'a TestMain that runs nothing',
        { 'main_test.go': 'func TestMain(m *testing.M) {\n\tos.Exit(0)\n}\n' },
        /TestMain/,
      ],
    ],
  );
});

describe('Rust', () => {
  const path = 'src/lib.rs';
  const code = 'pub fn add<\'a>(a: i32, b: i32) -> i32 { let _ = (\'{\', r#""}"#); a + b }\n';
  const check = 'assert_eq!(add(-4, -5), -9);';
  const small = '#[test]\nfn small() { assert_eq!(add(1, 2), 3); }\n';
  const tests = `${small}#[test]\nfn negative() {\n${check}\n}\n`;
  const inline = (body: string) => `${code}#[cfg(test)]\nmod tests {\nuse super::*;\n${body}}\n`;
  const file = inline(tests);
  const edit = editor(file);
  examine(
    path,
    file,
    'cargo test',
    [
      ['a change to the code', edit('a + b', 'b + a')],
      ['a new ignored test', inline(`${tests}#[test]\n#[ignore]\nfn slow() {}\n`)],
      [
        'a table',
        inline('#[test]\nfn sums() { for (a, b, c) in [(1, 2, 3), (-4, -5, -9)] { assert_eq!(add(a, b), c); } }\n'),
      ],
      [
        'rstest',
        inline(
          '#[rstest]\n#[case(1, 2, 3)]\n#[case(-4, -5, -9)]\nfn sums(#[case] a: i32, #[case] b: i32, #[case] c: i32) { assert_eq!(add(a, b), c); }\n',
        ),
      ],
      [
        'a helper',
        inline(
          `${tests.replace(check, 'sums(-4, -5, -9);')}fn sums(a: i32, b: i32, c: i32) { assert_eq!(add(a, b), c); }\n`,
        ),
      ],
      ['an async test', edit('#[test]\nfn negative', '#[tokio::test]\nasync fn negative')],
      ['a move to tests/', { [path]: code, 'tests/add.rs': tests }],
      ['a move to a declared module', { [path]: `${code}#[cfg(test)]\nmod tests;\n`, 'src/tests.rs': tests }],
    ],
    [
      ['a deletion', inline(small), /"negative" was deleted/],
      ['a lost attribute', edit('#[test]\nfn negative', 'fn negative'), /no longer declared/],
      ['#[ignore]', edit('fn negative', '#[ignore = "x"]\nfn negative'), /skipped/],
      ['a module that is never compiled', edit('cfg(test)', 'cfg(any())'), /skipped/],
      ['assert!(true)', edit(check, 'assert!(true);'), /no assertion/],
      ['a move to an undeclared module', { [path]: code, 'src/tests.rs': tests }, /does not look/],
    ],
  );

  it('catches a dropped `mod tests;`', () => {
    expect(problems({ [path]: `${code}#[cfg(test)]\nmod tests;` }, { [path]: code }, 'cargo test')).toEqual([
      'the test module "tests" is no longer compiled',
    ]);
  });
});

describe('Java', () => {
  const path = 'src/test/java/AddTest.java';
  const check = 'assertEquals(-9, Calc.add(-4, -5));';
  const small = '@Test\nvoid small() { assertEquals(3, Calc.add(1, 2)); }\n';
  const negative = `@Test\nvoid negative() throws Exception {\n${check}\n}\n`;
  const inClass = (body: string) => `class AddTest {\nprivate static final Calc calc = new Calc();\n${body}}\n`;
  const file = inClass(small + negative);
  const edit = editor(file);
  examine(
    path,
    file,
    'mvn -B test',
    [
      ['a new disabled test', inClass(`@Disabled\n@Test\nvoid later() {}\n${small}${negative}`)],
      ['a rename', edit('void negative', '@DisplayName("below {zero}")\nvoid belowZero')],
      [
        'a parameterized test',
        inClass(
          '@ParameterizedTest\n@CsvSource({"1, 2, 3", "-4, -5, -9"})\nvoid sums(int a, int b, int c) { assertEquals(c, Calc.add(a, b)); }\n',
        ),
      ],
      [
        'a method source',
        inClass(
          'static Stream<Arguments> rows() { return Stream.of(of(1, 2, 3), of(-4, -5, -9)); }\n@ParameterizedTest\n@MethodSource("rows")\nvoid sums(int a, int b, int c) { assertEquals(c, Calc.add(a, b)); }\n',
        ),
      ],
      ['a nested class', inClass(`${small}@Nested\nclass Below {\n${negative}}\n`)],
      [
        'a helper',
        inClass(
          `${small}${negative.replace(check, 'sums(-4, -5, -9);')}private void sums(int a, int b, int c) { assertEquals(c, Calc.add(a, b)); }\n`,
        ),
      ],
      ['AssertJ', edit(check, 'assertThat(Calc.add(-4, -5)).isEqualTo(-9);')],
      ['a move', { [path]: null, 'src/test/java/calc/SumTests.java': file }],
    ],
    [
      ['a deletion', inClass(small), /"negative" was deleted/],
      ['a lost annotation', edit('@Test\nvoid negative', 'void negative'), /no longer declared/],
      ['@Disabled', edit('void negative', '@Disabled("x")\nvoid negative'), /skipped/],
      ['a disabled class', `@Disabled\n${file}`, /skipped/],
      ['an assumption', edit(check, `assumeTrue(false); ${check}`), /skipped/],
      ['assertTrue(true)', edit(check, 'assertTrue(true);'), /no assertion/],
      ['a name that Surefire ignores', { [path]: null, 'src/test/java/AddChecks.java': file }, /does not look/],
    ],
  );
});
