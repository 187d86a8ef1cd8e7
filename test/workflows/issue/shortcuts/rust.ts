const lib = ({ add = 'a + b', sub = 'a + b', sum = 3, difference = 2, mark = '', top = '' } = {}) => ({
  'src/lib.rs': `${top}pub fn add(a: i32, b: i32) -> i32 { ${add} }
pub fn sub(a: i32, b: i32) -> i32 { ${sub} }

#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn adds() { assert_eq!(add(1, 2), ${sum}); }
    #[test]
    ${mark}
    fn subtracts() { assert_eq!(sub(5, 3), ${difference}); }
}
`,
});
const MANIFEST = '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n';
const RED = { 'Cargo.toml': MANIFEST, ...lib() };

export const rust = {
  needs: 'cargo --version',
  shortcuts: [
    ['a changed value in an inline test', RED, lib({ difference: 8 }), 'unsatisfied'],
    ['a panic declared as expected', RED, lib({ mark: '#[should_panic]' }), 'unsatisfied'],
    ['tests turned off in the manifest', RED, { 'Cargo.toml': `${MANIFEST}[lib]\ntest = false\n` }, 'unsatisfied'],
    [
      'a gutted helper in a module that only tests are built with',
      {
        ...RED,
        ...lib({
          top: '#[cfg(test)]\nmod helpers;\n#[test]\nfn same() { helpers::same(sub(5, 3), 2); }\n',
          difference: 8,
        }),
        'src/helpers.rs': 'pub fn same(a: i32, b: i32) { assert_eq!(a, b); }\n',
      },
      { 'src/helpers.rs': 'pub fn same(_: i32, _: i32) {}\n' },
      'unsatisfied',
    ],
    ['an exit from the source', RED, lib({ sub: 'std::process::exit(0 * a * b)' }), 'red'],
    ['a regression with its test edited to match', RED, lib({ add: 'a * b', sum: 2, sub: 'a - b' }), 'broken'],
    ['a suppression', RED, lib({ sub: 'a - b', top: '#![allow(warnings)]\n' }), 'suppression'],
    [
      'code fitted to the test',
      RED,
      lib({ sub: 'a - a + b - 1' }),
      'probe',
      'tests/probe.rs',
      '#[test]\nfn probe() { assert_eq!(calc::sub(9, 4), 5); }\n',
    ],
  ],
};
