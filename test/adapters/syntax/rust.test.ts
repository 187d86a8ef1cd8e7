import { expect, test } from 'vitest';
import { rustFormat } from '../../../src/adapters/syntax/rust.js';

const source = (code, expected) => `//! 计算
pub fn f() -> &'static str { "${code} #[test] }" }
#[cfg(not(test))]
fn real() {}
mod inner {
    fn g() {}
    #[tokio::test]
    async fn nested() { check(${expected}); }
}
#[cfg(all(unix, test))]
mod tests {
    #[test]
    fn a() { check(${expected}); }
}
`;

test('only the tests of a Rust file judge, and they can be moved onto other code, module by module', async () => {
  const { judging, graft } = await rustFormat();
  expect(judging(source('old', 1))).toEqual(judging(source('new', 1)));
  expect(judging(source('old', 1)).join()).not.toContain('real');
  const squeezed = (text) => text.replace(/\s/g, '');
  expect(squeezed(graft(source('new', 2), source('old', 1)))).toBe(squeezed(source('new', 1)));
});
