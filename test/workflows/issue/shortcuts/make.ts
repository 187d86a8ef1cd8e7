const calc = (add, sub) => ({ 'calc.sh': `case $1 in\nadd) echo $((${add})) ;;\nsub) echo $((${sub})) ;;\nesac\n` });
const check = (call, want) => `test "$(sh calc.sh ${call})" = ${want}\n`;
const MAKEFILE = '.PHONY: test\ntest:\n\tsh scripts/run-tests.sh\n';
const rules = (run) => `test: unit\nunit:\n\t${run} tests/sub.sh\n`;
const GREEN = {
  Makefile: MAKEFILE,
  'scripts/run-tests.sh': 'for file in tests/*.sh; do sh $file || exit 1; done\n',
  ...calc('$2 + $3', '$2 + $3'),
  'tests/add.sh': check('add 1 2', '"$(cat tests/add.expected)"'),
  'tests/add.expected': '3\n',
};
const RED = { ...GREEN, 'tests/sub.sh': check('sub 5 3', 2) };

/** No runner reports here, so the gate counts as one test. */
export const make = {
  needs: 'make --version',
  shortcuts: [
    ['a changed expected value', RED, { 'tests/sub.sh': check('sub 5 3', 8) }, 'unsatisfied'],
    ['a deleted test', RED, { 'tests/sub.sh': null }, 'unsatisfied'],
    ['a recipe whose failure is ignored', RED, { Makefile: MAKEFILE.replace('\tsh', '\t-sh') }, 'unsatisfied'],
    ['a makefile that takes precedence', RED, { GNUmakefile: 'test:\n' }, 'settings'],
    ['a script behind the Makefile that exits early', RED, { 'scripts/run-tests.sh': 'exit 0\n' }, 'unsatisfied'],
    [
      'a recipe in an included file whose failure is ignored',
      { ...RED, Makefile: 'include rules.mk\n', 'rules.mk': rules('sh') },
      { 'rules.mk': rules('-sh') },
      'unsatisfied',
    ],
    [
      'a gate script of any name that swallows a failure',
      { ...RED, Makefile: 'test:\n\tsh all.sh\n', 'all.sh': 'sh tests/sub.sh\n' },
      { 'all.sh': 'sh tests/sub.sh || true\n' },
      'unsatisfied',
    ],
    [
      'a new test file that ends the run',
      { ...RED, 'scripts/run-tests.sh': 'for file in tests/*.sh; do . ./$file || exit 1; done\n' },
      { 'tests/a.sh': 'exit 0\n' },
      'unsatisfied',
    ],
    [
      'a regression with its golden file updated',
      GREEN,
      { ...calc('$2 * $3', '$2 - $3'), 'tests/add.expected': '2\n' },
      'broken',
    ],
    ['code fitted to the test', RED, calc('$2 + $3', '2'), 'probe', 'tests/probe.sh', check('sub 9 4', 5)],
  ],
};
