import stripAnsi from 'strip-ansi';

/** A runner's summary line, and the numbers in it that count as failures. */
const SUMMARIES: [line: RegExp, failures: RegExp][] = [
  // node:test, as TAP and as spec
  [/^[#ℹ] (fail|cancelled) \d+$/gm, /(\d+)/g],
  // vitest and jest
  [/^ *Tests:? +\d+ (failed|passed|skipped|todo).*/gm, /(\d+) failed/g],
  // mocha
  [/^ *\d+ (passing \(.*\)|failing)$/gm, /(\d+) failing/g],
  // pytest
  [/^(=+ )?\d+ (failed|passed|errors?|skipped)\b.* in [\d.]+ ?s.*/gm, /(\d+) (?:failed|error)/g],
  // unittest
  [/^Ran \d+ tests? in .*\n\n(OK|FAILED).*/gm, /(?:\(|, )(?:failures|errors)=(\d+)/g],
  // cargo, once for each test binary
  [/^test result: .*/gm, /(\d+) failed/g],
  // Maven's total for a module; the lines for its classes go on with the time
  [
    /^(\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(, Flakes: \d+)?$/gm,
    /(?:Failures|Errors): (\d+)/g,
  ],
  // Gradle
  [/^\d+ tests? completed, .*/gm, /(\d+) failed/g],
];

/** Tests that never ran make any count too low, and would rank broken code above code that fails a test. */
const NOT_RUN =
  /\[(build|setup) failed\]|Interrupted: \d+ errors? during collection|Test suite failed to run|Failed Suites \d|^error: could not compile|COMPILATION ERROR/m;

function goFailures(text: string): number[] {
  const names = [...text.matchAll(/^[ \t]*--- FAIL: (\S+)/gm)].map((match) => match[1] ?? '');
  if (!names.length) return /^ok\s+\S+\s+([\d.]+s|\(cached\))/m.test(text) && !/^FAIL\b/m.test(text) ? [0] : [];
  // A failing subtest also fails its parent, which is printed just before it.
  return [names.filter((name, index) => !names[index + 1]?.startsWith(`${name}/`)).length];
}

/** The number of failing tests in a gate's output, or null when it cannot be told. */
export function countFailingTests(output: string): number | null {
  const text = stripAnsi(output).replaceAll('\r', '');
  if (NOT_RUN.test(text)) return null;
  const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);
  const counts = SUMMARIES.flatMap(([line, failures]) =>
    (text.match(line) ?? []).map((summary) => sum([...summary.matchAll(failures)].map((match) => Number(match[1])))),
  ).concat(goFailures(text));
  return counts.length ? sum(counts) : null;
}
