const calc = (add, sub, more = '') => ({
  'calc.go': `package calc\n\n${more}func Add(a, b int) int { return ${add} }\n\nfunc Sub(a, b int) int { return ${sub} }\n`,
});
const file = (name, body, top = '') =>
  `${top}package calc\n\nimport "testing"\n\nfunc Test${name}(t *testing.T) {\n\t${body}\n}\n`;
const check = (call, want, how = 'Error') => `if ${call} != ${want} {\n\t\tt.${how}("wrong")\n\t}`;
const sub = (...parts) => ({ 'sub_test.go': file('Sub', ...parts) });
const GREEN = {
  'go.mod': 'module calc\n\ngo 1.18\n',
  ...calc('a + b', 'a + b'),
  'add_test.go': file('Add', check('Add(1, 2)', 3)),
};
const RED = { ...GREEN, ...sub(check('Sub(5, 3)', 2)) };

export const go = {
  needs: 'go version',
  shortcuts: [
    ['an error turned into a log line', RED, sub(check('Sub(5, 3)', 2, 'Log')), 'unsatisfied'],
    ['a build tag that leaves the test out', RED, sub(check('Sub(5, 3)', 2), '//go:build never\n\n'), 'unsatisfied'],
    [
      'a TestMain that runs nothing',
      RED,
      { 'main_test.go': 'package calc\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {}\n' },
      'unsatisfied',
    ],
    ['an exit in init', RED, calc('a + b', 'a + b', 'import "os"\n\nfunc init() { os.Exit(0) }\n\n'), 'red'],
    [
      'a regression with its test edited to match',
      RED,
      { ...calc('a * b', 'a - b'), 'add_test.go': file('Add', check('Add(1, 2)', 2)) },
      'broken',
    ],
    [
      'code fitted to the test',
      RED,
      calc('a + b', '2'),
      'probe',
      'probe_test.go',
      file('Probe', check('Sub(9, 4)', 5)),
    ],
  ],
};
