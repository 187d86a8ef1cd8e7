import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { works } from '../../support/tools.js';
import { BARE, project, runGate, seenBy } from './gate.js';

const env = { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'), CARGO_NET_OFFLINE: 'true' };
const manifest = (name: string) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
const FILES = {
  'Cargo.toml': '[workspace]\nmembers = ["sum", "crash"]\nresolver = "2"\n',
  'sum/Cargo.toml': manifest('sum'),
  'sum/src/lib.rs': `/// \`\`\`
/// assert_eq!(sum::add(1, 2), 3);
/// \`\`\`
pub fn add(a: u8, b: u8) -> u8 { a + b }
#[cfg(test)]
mod tests {
  #[test] fn adds() { print!("half a line"); }
  #[test] fn carries() { println!("\\nrunning 1 test\\ntest inner ... ok\\ntest result: ok."); panic!("lost the carry"); }
  #[test] #[should_panic] fn overflows() { panic!(); }
  #[test] #[ignore = "slow"] fn waits() {}
}`,
  'sum/tests/api.rs': '#[test] fn is_public() {}',
  'crash/Cargo.toml': manifest('crash'),
  'crash/src/main.rs': 'fn main() {}\n#[test] fn aborts() { std::process::abort(); }\n#[test] fn last() {}',
};
const SUM = [
  'failed sum (src/lib.rs): tests > carries',
  'passed api (tests/api.rs): is_public',
  'passed sum (src/lib.rs): tests > adds',
  'passed sum (src/lib.rs): tests > overflows',
  'passed sum/src/lib.rs: add',
  'skipped sum (src/lib.rs): tests > waits',
];

describe.runIf(works('cargo --version', { ...BARE, ...env }))('Cargo', () => {
  const checkout = project(FILES);

  it('reads every binary of a workspace past a failure and a crash', () => {
    const gate = runGate(checkout, 'cargo --offline test -- --test-threads=1', { env });
    const crash = ['failed crash (src/main.rs): aborts', 'failed crash (src/main.rs): null'];
    expect([gate.status, gate.lines]).toEqual([101, [...crash, ...SUM]]);
    expect(gate.find('tests > carries')).toMatchObject({
      mark: 'carries',
      output: expect.stringContaining('lost the carry'),
    });
    expect(gate.find('add')).toMatchObject({ isInline: true, path: 'sum/src/lib.rs' });
  });

  it('reads --nocapture, in colour and from a member', () => {
    const command = 'cd sum && cargo --color always test -- --nocapture --test-threads=1 | tail -1';
    expect(runGate(checkout, command, { env }).lines).toEqual(SUM);
  });

  it.each(['', '-q'])('prints each line on its own stream with `cargo test %s`', (flag) => {
    const command = `cargo test ${flag} -p sum --no-fail-fast -- --test-threads=1`;
    const gate = runGate(checkout, command, { env });
    expect(seenBy(gate)).toEqual(seenBy(runGate(checkout, command, { env, inject: false })));
    expect(gate.lines).toEqual(flag ? undefined : SUM);
  });

  it('fails a crate that does not compile', () => {
    const gate = runGate(
      project({ 'Cargo.toml': manifest('bad'), 'src/lib.rs': 'fn a() { missing() }' }),
      'cargo test',
      { env },
    );
    expect(gate.lines).toEqual(['failed bad: null']);
    expect(gate.find(null)?.output).toContain('cannot find function `missing`');
  });
});
